"""The grammar of statements, and of the operators that have a statement below them."""

from __future__ import annotations

from collections.abc import Collection

from symrisk.reading.double_bars import with_double_bars
from symrisk.reading.expression_grammar import FormulaParser
from symrisk.reading.syntax import NO_NAME, Node, Tag, indexed, items, mentions, name_of, spanning, walk
from symrisk.reading.tokens import tokenize
from symrisk.reading.vocabulary import FILLERS, NOUNS, OPTIMA, PROPERTIES, RELATIONS, TAKES_OBJECT

_MOST_FILLERS = 6
_DEFINING_REMARKS = ("def", r"\delta", r"\triangle")
_OTHER_EQUALITIES = ("d", r"\mathcal{d}", "p", "law", "dist")
_LAW_REMARKS = {"iid": "iid", "ind": "independent", "indep": "independent"}
_CLAUSES = {Tag.CHAIN, Tag.RANGE, Tag.IN, Tag.LAW, Tag.MAP, Tag.PROPERTY, Tag.INDEPENDENT}


def parse(source: str, words: Collection[str] = ()) -> Node:
    """The SENTENCE that a given, a claim or an expression spells. `words` are names such as RSS."""
    return Parser(source, with_double_bars(tokenize(source, words))).whole()


def is_clause(node: Node) -> bool:
    """Whether a node states something, as opposed to being an expression."""
    return node.kind in _CLAUSES


class Parser(FormulaParser):
    set_operators: tuple[str, ...] = (r"\bigcup", r"\bigcap")

    def whole(self) -> Node:
        sentence = self.sentence()
        if self.token.kind != "end":
            raise self.unexpected("an operator or the end of the formula")
        return sentence

    def sentence(self) -> Node:
        conditions = []
        if self.take_quantifier():
            conditions = self.clauses(leading=True)
            self.take(":", ",")
        clauses = self.clauses()
        while self.take_quantifier():
            conditions += self.clauses()
        while len(clauses) > 1 and _restricts_indices(clauses[-1], clauses[0]):
            conditions.insert(0, clauses.pop())
        quantifier = [spanning(Tag.QUANTIFIER, *conditions)] if conditions else []
        return spanning(Tag.SENTENCE, *clauses, *quantifier)

    def take_quantifier(self) -> bool:
        found = False
        while self.take(r"\forall") or self.take("for", "if", "when", "whenever", kind="prose"):
            found = True
            self.take("all", "every", "each", "any", kind="prose")
        return found

    def take_separator(self) -> bool:
        found = False
        while self.take(",", ";") or self.take("and", "where", "with", kind="prose"):
            found = True
        return found and not self.at(r"\forall") and not self.at("for", "if", "when", kind="prose")

    def take_such_that(self) -> bool:
        for phrase in (["st"], ["subject", "to"], ["such", "that"]):
            for comma in (0, 1) if self.at(",") else (0,):
                if [self.peek(comma + ahead).text for ahead in range(len(phrase))] == phrase:
                    self.position += comma + len(phrase)
                    return True
        return False

    def clauses(self, leading: bool = False) -> list[Node]:
        """Clauses between commas. Bare expressions are subjects of the next clause: a, b > 0."""
        found: list[Node] = []
        subjects: list[Node] = []
        while True:
            if leading and (subjects or found) and self.peek().text not in {*RELATIONS, ",", ":", r"\in"}:
                break
            subjects.append(self.dotted(subjects) if self.at(r"\dots") else self.expression())
            if clauses := self.predicate(spanning(Tag.LIST, *subjects), leading):
                if found and _may_share_bounds(found[-1], clauses[0]):
                    cause = "the bounds may be on one name or on both: write each chain in full"
                    raise spanning(Tag.LIST, found[-1], clauses[0]).refused(cause)
                found, subjects = found + clauses, []
            if not self.take_separator() and not (subjects and self.at(r"\dots")):
                break
        return found + subjects

    def dotted(self, before: list[Node]) -> Node:
        """Fold x_1, x_2, ..., x_n into one subject."""
        if not before:
            raise self.unexpected("a name")
        self.advance()
        self.take(",")
        first, last = before.pop(), self.expression()
        if (
            before
            and first.name.key == "2"
            and before[-1].name.key == "1"
            and _stem(first) == _stem(before[-1])
        ):
            first = before.pop()
        if _stem(first) is None or _stem(first) != _stem(last):
            raise spanning(Tag.LIST, first, last).refused(r"a family is written x_1, \dots, x_n")
        return spanning(Tag.DOTTED, first, last)

    def predicate(self, subjects: Node, leading: bool = False) -> list[Node]:
        if self.take(r"\in"):
            return [spanning(Tag.IN, subjects, self.expression()), *self.properties(subjects)]
        if self.at(":") and not leading and self.peek().text == r"\mathbb{R}":
            self.advance()
            domain = self.expression()
            self.expect(r"\to", r"\mapsto")
            return [spanning(Tag.MAP, subjects, domain, self.expression())]
        if self.at(r"\perp"):
            groups = [subjects.args[0] if len(subjects.args) == 1 else subjects]
            while self.take(r"\perp"):
                groups.append(self.expression())
            conditions = [self.conditions_of_law()] if self.at("|", r"\mid") and self.set_operators else []
            return [spanning(Tag.INDEPENDENT, *groups, *conditions)]
        if self.take(r"\propto"):
            below = items(self.subscript(self.argument_end(), NO_NAME), Tag.LIST) if self.take("_") else ()
            return [spanning(Tag.PROPERTY, subjects, self.expression(), *below, text="proportional")]
        if not self.at(",") and (found := self.properties(subjects)):
            return found
        if self.take("is", "are", "has", "have", kind="prose"):
            raise self.unexpected("a property such as “symmetric” or “random”")
        if self.at(r"\subset", r"\subseteq") and self.set_operators:
            self.advance()
            return [spanning(Tag.PROPERTY, subjects, self.expression(), text="subset")]
        given = [self.conditions_of_law()] if self.at_conditions_of_law() else []
        sign, manner = self.relation_sign()
        if sign == r"\sim":
            return [self.law(subjects, manner, *given), *self.properties(subjects)]
        if given:
            raise self.unexpected(r"\sim and a law")
        return self.chains(subjects, sign) if sign else []

    def at_conditions_of_law(self) -> bool:
        """Whether the bar of y | x ~ N(x, 1) comes next."""
        return self.at("|", r"\mid") and any(token.text == r"\sim" for token in self.tokens[self.position :])

    def conditions_of_law(self) -> Node:
        self.advance()
        found = [self.expression()]
        while self.take(",") or self.at(r"\dots"):
            found.append(self.dotted(found) if self.at(r"\dots") else self.expression())
        return spanning(Tag.CONDITION, *found)

    def law(self, subjects: Node, manner: str, *given: Node) -> Node:
        manner = "iid" if self.take("iid", kind="prose") else manner
        law = self.expression()
        manner = "iid" if self.take("iid", kind="prose") else manner
        return spanning(Tag.LAW, subjects, law, *given, text=manner)

    def relation_sign(self) -> tuple[str, str]:
        """The sign that comes next, or nothing; and for the sign of a law, its manner, such as "iid"."""
        if self.at(*RELATIONS):
            return self.advance().text, ""
        remark = ""
        if self.take(r"\sim"):
            sign, remark = r"\sim", self.skip_argument() if self.take("_", "^") else ""
        elif self.take(r"\overset"):
            remark, braced = self.skip_argument(), self.take("{")
            sign = self.expect("=", r"\sim", *RELATIONS).text
            if braced:
                self.expect("}")
        else:
            return "", ""
        if remark and (remark not in _LAW_REMARKS if sign == r"\sim" else remark in _OTHER_EQUALITIES):
            raise self.refused(f"a relation marked “{remark}” is outside the language")
        if sign == r"\sim":
            return sign, _LAW_REMARKS.get(remark, "")
        return (":=" if sign == "=" and remark in _DEFINING_REMARKS else sign), ""

    def chains(self, subjects: Node, sign: str) -> list[Node]:
        signs, sides = [sign], [self.expression()]
        if sign == "=" and self.at(",") and (last := self.range_end(sides[0])):
            return [spanning(Tag.RANGE, subjects, sides[0], last)]
        while sign := self.relation_sign()[0]:
            if sign == r"\sim":
                raise self.refused("a law cannot continue a chain: state it on its own")
            signs.append(sign)
            sides.append(self.expression())
        return [spanning(Tag.CHAIN, *map(_link, [s, *sides], signs, sides)) for s in subjects.args]

    def range_end(self, first: Node) -> Node | None:
        """The end of 1, ..., n or 1, 2, ..., n, whose first item has been read."""
        counts_on = first.text.isdigit() and self.peek().text == str(int(first.text) + 1)
        ahead = 3 if counts_on and self.peek(2).text == "," else 1
        if self.peek(ahead).text != r"\dots":
            return None
        self.position += ahead + 1
        self.take(",")
        return self.expression()

    def properties(self, subjects: Node) -> list[Node]:
        found: list[Node] = []
        while meaning := self.take_property():
            found.append(self.property(subjects, meaning))
            self.take(*NOUNS, kind="prose")
        return found

    def take_property(self) -> str | None:
        """Pass over "is a", "and", "with" and the like, if the name of a property follows them."""
        for skipped in range(_MOST_FILLERS):
            token = self.peek(skipped)
            upcoming = tuple(self.peek(skipped + ahead).text for ahead in range(3))
            for length in (3, 2, 1) if token.kind == "prose" else ():
                if upcoming[:length] in PROPERTIES:
                    self.position += skipped + length
                    return PROPERTIES[upcoming[:length]]
            is_filler = token.kind == "prose" and token.text in FILLERS | {"and"}
            if not (is_filler or token.text == "," or (skipped and upcoming[0] == "a")):
                break
        return None

    def property(self, subjects: Node, meaning: str) -> Node:
        if meaning == "iid":
            return self.law(subjects, "iid")
        objects = [self.expression()] if meaning in TAKES_OBJECT else []
        if meaning == "independent of":
            return spanning(Tag.INDEPENDENT, subjects, *objects)
        return self.node(Tag.PROPERTY, subjects.start, subjects, *objects, text=meaning)

    def item(self) -> Node:
        if self.at(r"\dots"):
            return self.node(Tag.MARK, self.advance().start, text=r"\dots")
        left = self.expression()
        links = []
        while self.at(*RELATIONS, r"\in"):
            sign, right = self.advance().text, self.expression()
            links.append(_link(left, sign.removeprefix("\\"), right))
            left = right
        return spanning(Tag.CHAIN, *links) if links else left

    def operator(self) -> Node | None:
        token = self.token
        if token.kind == "word" and (token.text in OPTIMA or token.text == "lim") and self.peek().text == "_":
            self.position += 2
            return self.below_word(token.text, token.start)
        if token.kind != "sign":
            return None
        if self.take(r"\frac"):
            return self.fraction(token.start)
        if self.take(r"\sum", r"\prod"):
            return self.big_operator(token.text[1:], token.start)
        if self.at(*self.set_operators):
            return self.big_operator(self.advance().text[1:], token.start)
        if self.at(r"\int"):
            return self.integral()
        if self.take(r"\nabla"):
            return self.nabla(token.start)
        if self.take(r"\underset"):
            return self.underset(token.start)
        return None

    def underset(self, start: int) -> Node:
        """Read \\underset{b}{\\min} as \\min_{b}."""
        first = self.position
        middle = self.position = self.argument_end()
        last = self.argument_end()
        words = [token.text for token in self.tokens[middle:last] if token.text not in "{}"]
        if len(words) != 1 or words[0] not in {*OPTIMA, "lim"}:
            raise self.refused(r"\underset is read only with a minimum, a maximum or a limit")
        del self.tokens[middle:last]
        self.position = first
        return self.below_word(words[0], start)

    def below_word(self, word: str, start: int) -> Node:
        if word == "lim":
            return self.limit(start)
        below = self.below()
        body = self.expression()
        constraints = [spanning(Tag.SENTENCE, *self.clauses())] if self.take_such_that() else []
        if any(len(chain.args) > 1 and chain.args[-1].text == "=" for chain in walk(*constraints)
               if chain.kind is Tag.CHAIN):  # fmt: skip
            raise constraints[0].refused("put brackets around the optimum, to show where its constraint ends")
        return self.node(Tag.OPTIMUM, start, body, *below, *constraints, text=word)

    def below(self) -> list[Node]:
        """What stands below an operator, and what follows a colon there."""
        if not self.take("{"):
            return [spanning(Tag.SENTENCE, self.argument())]
        stacked = self.take(r"\substack") and self.expect("{")
        outer, self.bar = self.bar, ""
        found = [spanning(Tag.SENTENCE, *self.clauses())]
        if self.take(":", r"\mid", "|") or self.take_such_that():
            found.append(spanning(Tag.SENTENCE, *self.clauses()))
        for _ in range(2 if stacked else 1):
            self.expect("}")
        self.bar = outer
        return found

    def big_operator(self, word: str, start: int) -> Node:
        upper = [self.argument()] if self.take("^") else []
        if not self.take("_"):
            raise self.refused(f"this \\{word} needs an index, as in \\{word}_{{i=1}}^n")
        below = spanning(Tag.SENTENCE, *(clause for part in self.below() for clause in part.args))
        if not upper and self.take("^"):
            upper = [self.argument()]
        return self.node(Tag.SUM, start, self.signed(self.product), below, *upper, text=word)

    def integral(self) -> Node:
        """The differential closes it. One sign may stand for several integrals."""
        start, limits = self.advance().start, {}
        while self.at("_", "^"):
            mark = self.advance().text
            limits[mark] = self.signed(self.argument)
        if "^" in limits and "_" not in limits:
            raise self.refused("this integral has no lower limit")
        ends = self.node(Tag.LIST, start, *(limits[mark] for mark in "_^" if mark in limits))
        outer, self.bar = self.bar, "d"
        node = self.node(Tag.NUMBER, start, text="1") if self.at_differential() else self.expression()
        if not self.at_differential():
            raise self.unexpected("a differential such as dx")
        while self.at_differential():
            self.advance()
            self.deeper()
            measure = self.factor()
            if self.at("("):
                measure = spanning(Tag.ADJACENT, measure, self.atom())
            node = self.node(Tag.INTEGRAL, start, node, measure, ends)
            if outer == "d":
                break
        self.bar = outer
        return node

    def limit(self, start: int) -> Node:
        self.expect("{")
        variable = self.factor()
        side = {r"\downarrow": "+", r"\uparrow": "-"}.get(
            self.expect(r"\to", r"\downarrow", r"\uparrow").text, ""
        )
        for ending in (["^", "{", "?", "}", "}"], ["^", "?", "}"], ["_", "?", "}"], ["?", "}"]):
            texts = [self.peek(ahead + 1).text for ahead in range(len(ending))]
            if ["?" if text in ("+", "-") else text for text in texts] == ending:
                side = texts[ending.index("?")]
                del self.tokens[self.position + 1 : self.position + len(ending)]
                break
        target = self.enclosed(self.expression)
        return self.node(Tag.LIMIT, start, self.signed(self.product), variable, target, text=side)

    def nabla(self, start: int) -> Node:
        variables: list[Node] = []
        order = ""
        while self.at("_", "^"):
            if self.advance().text == "_":
                variables += items(self.argument(), Tag.ADJACENT)
            elif order or (order := self.argument().text) != "2":
                raise self.refused(r"only \nabla and \nabla^2 are in the language")
        if not variables:
            return self.node(Tag.DERIVATIVE, start, text="nabla" + order)
        if len({variable.written for variable in variables}) > 1 or (len(variables) > 1 and not order):
            raise variables[0].refused(r"\nabla takes one variable")
        return self.node(Tag.DERIVATIVE, start, self.signed(self.product), variables[0], text="nabla" + order)

    def fraction(self, start: int) -> Node:
        top, bottom = self.argument(of_fraction=True), self.argument(of_fraction=True)
        node = self.node(Tag.FRACTION, start, top, bottom)
        head, *body = items(top, Tag.ADJACENT)
        sign, order = (head.args[0], head.args[1].text) if head.kind is Tag.SUPER else (head, "1")
        below = items(bottom, Tag.ADJACENT)
        if not (_is_differential(sign) and _is_differential(below[0]) and len(below) > 1):
            return node
        if not body and sign.kind is Tag.NAME and not self.starts_factor() or below[1].kind is Tag.GROUP:
            return node
        variables = _differentials(bottom, order)
        if not body:
            return self.node(Tag.DERIVATIVE, start, self.signed(self.product), *variables, text="operator")
        inside = body[0] if len(body) == 1 else spanning(Tag.ADJACENT, *body)
        return self.node(Tag.DERIVATIVE, start, inside, *variables, text=sign.text or "d")


def _is_differential(node: Node) -> bool:
    return node.is_mark(r"\partial") or node.is_name("d")


def _differentials(bottom: Node, order: str) -> list[Node]:
    variables = list(bottom.args[1::2])
    if order == "2" and len(variables) == 1 and variables[0].kind is Tag.SUPER:
        variables = [variables[0].args[0]] * 2 if variables[0].args[1].text == "2" else []
    paired = len(bottom.args) % 2 == 0 and all(map(_is_differential, bottom.args[::2]))
    if not paired or str(len(variables)) != order or len(variables) > 2:
        raise bottom.refused("this is not the denominator of a first or second derivative")
    return variables


def _link(left: Node, sign: str, right: Node) -> Node:
    if sign == "=:":
        return spanning(Tag.RELATION, right, left, text=":=")
    return spanning(Tag.RELATION, left, right, text=sign)


def _stem(node: Node) -> tuple[str, str] | None:
    parts = indexed(node)
    return parts and (parts[0].key, parts[1])


def _may_share_bounds(before: Node, after: Node) -> bool:
    """Whether two clauses read 0 < a, b < 1."""
    if any(chain.kind is not Tag.CHAIN or len(chain.args) > 1 for chain in (before, after)):
        return False
    first, second = before.args[0], after.args[0]
    ordered = first.text in ("<", "<=") and second.text in ("<", "<=")
    return ordered and not name_of(first.args[0]) and bool(name_of(first.args[1]) and name_of(second.args[0]))


def _restricts_indices(clause: Node, main: Node) -> bool:
    """Whether a last clause such as i ≠ j is a quantifier that was written without "for"."""
    if clause.kind is Tag.RANGE:
        return True
    if clause.kind is not Tag.CHAIN or any(node.kind is Tag.SUB for node in walk(clause)):
        return False
    subscripts = mentions(*(node.args[1] for node in walk(main) if node.kind is Tag.SUB))
    return bool(mentions(clause) & subscripts & set("ijkl"))
