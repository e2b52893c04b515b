"""Whether a link defines, assumes or claims, and what it leaves behind for later links."""

from __future__ import annotations

from dataclasses import replace

from symrisk.documents.context import trees
from symrisk.documents.context.setting import Setting, clauses_of, expression, is_definable
from symrisk.documents.context.symbol_table import Lasting, StatedEquation, is_value
from symrisk.documents.findings import FLAGGED
from symrisk.documents.judging import alarms
from symrisk.documents.judging.claims import FOLLOWS, QUOTES, ruling_on
from symrisk.documents.judging.links import Link, Ruling, sides_of
from symrisk.documents.judging.literal import as_written
from symrisk.documents.judging.trials import tried
from symrisk.documents.statements.chains import IID, LAW, ROUNDED
from symrisk.documents.statements.sentences import Cue
from symrisk.errors import InputError
from symrisk.reading import Node, Tag, walk

ASSUMING = (Cue.ASSUMED, Cue.SUPPOSED, Cue.EXPLAINED)
_DEFINED, _ASSUMED = Ruling("given", "a definition"), Ruling("given", "an assumption")


class Thread:
    """The argument of one section."""

    def __init__(self, setting: Setting) -> None:
        self.setting, self.notes = setting, setting.notes
        self.start: Node | None = None  # the first side of the chain
        self.weakest = _DEFINED  # of the rulings along the chain
        self.is_sound = True  # each link of the chain so far is a definition or proved outright
        self.last = _DEFINED
        self.last_link: Link | None = None
        self.rows: list[Node] = []  # the latest equations that are no identities
        self.row_formula = 0  # the formula that the last of them stands in
        self.stated: dict[tuple[str, str], Ruling] = {}

    def ruling(self, link: Link) -> Ruling:
        if link.is_first or self.last_link is None or self.last_link.right is not link.left:
            self.start, self.weakest, self.is_sound = None, Ruling("proved"), True
            self.last = Ruling("unknown")
        elif self.last.is_verified:
            link = replace(link, is_left_sound=True)
        ruling = self._after_a_slip(link) or self._ruling(link)
        if self.last_link and self.last.always_fails and ruling.always_fails:
            ruling = alarms.detour(self.last_link, link, self.setting) or ruling
        self.last, self.last_link = ruling, link
        return ruling

    def _after_a_slip(self, link: Link) -> Ruling | None:
        """One wrong side spoils two links, and is one error."""
        before, edited = self.last_link, self.last.edited
        if not before or before.right is not link.left or not edited or edited[1] <= len(before.left):
            return None
        repaired = self.last.repair[len(before.text) - len(before.right) :]
        if tried(replace(link, left=link.left.replaced(repaired)), self.setting).proof:
            return Ruling("unknown", "it is proved once the step before is repaired")
        return None

    def _ruling(self, link: Link) -> Ruling:
        is_assumed = link.sign.meaning == ":=" or link.cue in ASSUMING and not link.mark
        literal = None if link.sign.meaning in (":=", ROUNDED) else as_written(link, self.setting)
        if literal and (literal.is_verified and not is_assumed or link.mark and literal.status in FLAGGED):
            return literal
        try:
            ruling = self._law(link, is_assumed) if link.relation == LAW else self._relation(link, is_assumed)
        except InputError as error:
            ruling = self._unread(link, is_assumed, error)
        is_open = not ruling.is_verified and ruling.status != "given"
        is_sure = link.statement.is_display or ruling.status in FLAGGED
        return literal if literal and is_open and is_sure and link.cue is not Cue.DENIED else ruling

    def _unread(self, link: Link, is_assumed: bool, error: InputError) -> Ruling:
        self.start = None
        left = self.setting.settler().settled(expression(link.left.text))
        head = trees.head_of(left)
        if head and link.is_first and link.relation == "=" and not link.is_goal:
            self.start, is_new = left, not self._is_known(left)
            if is_assumed:
                self.notes.rebind(head.name.key)
            if is_assumed or is_new:
                return Ruling("given", f"a definition that cannot be used: {error.cause}")
        return Ruling("unknown", error.cause)

    def _law(self, link: Link, is_assumed: bool) -> Ruling:
        subjects = [self.setting.settler().settled(tree) for tree in clauses_of(link.left.text)]
        is_name = all(map(trees.head_of, subjects))
        if link.mark or not is_name or self._is_known(subjects[0]) and not is_assumed:
            return ruling_on(link, self.setting)
        if link.is_goal:
            return Ruling("unknown", f"nothing that was read defines {link.left.text}")
        for subject in subjects:
            if not self._is_known(subject):
                self.setting.law(
                    subject, expression(link.right.text), link.sign.meaning == IID, Lasting.DOCUMENT
                )
        return _ASSUMED

    def _relation(self, link: Link, is_assumed: bool) -> Ruling:
        left, right = sides_of(link.goal(self.setting.settler()))
        if trees.is_member(left) and left.args[1].kind is Tag.NUMBER and _is_explicit(right):
            self.notes.editing(f"{left.args[0].name.key}_{{{left.args[1].text}}}")  # x_1 = (1, 0) is no entry
            left = sides_of(link.goal(self.setting.settler()))[0]
        if any(node.is_mark(r"\dots") for node in walk(left, right)):
            raise right.refused("an ellipsis in a formula is outside the language")
        self.start = left if link.is_first else self.start if link.relation == "=" else None
        if link.mark:
            trials = tried(link, self.setting)
            return (
                alarms.refutation(trials.made[-1].verdict)
                if trials.always_fails
                else ruling_on(link, self.setting)
            )
        if link.sign.meaning == ROUNDED and not is_value(right):
            return Ruling("unknown", "an approximation is outside the language")
        if link.relation != "=":
            return self._inequality(link, left, right, is_assumed)
        ruling = self._equation(link, left, right, is_assumed)
        if not link.is_goal and link.cue is not Cue.DENIED and link.sign.meaning != ROUNDED:
            self._remember(link, left, right, ruling)
        return ruling

    def _inequality(self, link: Link, left: Node, right: Node, is_assumed: bool) -> Ruling:
        is_bound = any(trees.head_of(side) and not self._is_known(side) for side in (left, right))
        is_bound &= all(trees.head_of(side) or is_value(side) for side in (left, right))
        if not (is_assumed or is_bound) or link.is_goal:
            return ruling_on(link, self.setting)
        if link.cue is not Cue.DENIED and not any(node.is_mark(r"\infty") for node in walk(right)):
            is_lasting = is_bound and link.cue is not Cue.SUPPOSED or link.relation.isalpha()
            self.setting.suppose(
                left, link.relation, right, Lasting.SECTION if is_lasting else Lasting.PARAGRAPH
            )
        return _ASSUMED

    def _equation(self, link: Link, left: Node, right: Node, is_assumed: bool) -> Ruling:
        equation = StatedEquation(
            left, right, Lasting.PARAGRAPH if link.cue is Cue.SUPPOSED else Lasting.DOCUMENT
        )
        is_name = is_definable(left, right) and (link.is_first or self.last.status == "given")
        if is_name and is_assumed:
            is_aside = (
                is_value(right) and link.cue is Cue.EXPLAINED and link.is_alone and right.kind is Tag.NUMBER
            )
            self.setting.define(equation._replace(is_sound=not is_aside), is_new=True)
            return _DEFINED
        earlier = self.stated.get((trees.signature(left), trees.signature(right)))
        if earlier and not earlier.is_verified:
            if is_name and not link.is_goal:
                self.setting.define(equation, is_new=earlier.status == "given")
            return replace(earlier, reason="it repeats an earlier equation, which was not proved")
        if self._is_calculation(left, right):
            return ruling_on(link, self.setting)
        is_new = is_name and not self._is_known(left)
        premises = self._premises(left, right) if link.is_first and not (is_assumed or link.is_goal) else []
        if is_new and not premises and not self._is_used(left):
            ruling = Ruling("unknown", f"nothing that was read defines {link.left.text}")
        elif is_assumed:
            ruling = Ruling("proved" if tried(link, self.setting).proof else "unknown")
        else:
            ruling = ruling_on(link, self.setting, premises, is_new)
        if ruling.is_verified or ruling.status in FLAGGED or link.is_goal or link.cue is Cue.DENIED:
            return ruling
        if is_name:
            return self._as_definition(link, equation, ruling, bool(premises))
        return self._as_hypothesis(link, equation, ruling, is_assumed)

    def _as_definition(
        self, link: Link, equation: StatedEquation, ruling: Ruling, has_premises: bool
    ) -> Ruling:
        """An unproved equation for a name says what it means from now on. Only some are mere definitions."""
        is_number, is_new = is_value(equation.right), not self._is_known(equation.left)
        is_next_row = link.statement.formula == self.row_formula and link.statement.chain.lead != ","
        is_result = link.cue is Cue.CONCLUDED and not is_number or has_premises and is_next_row
        is_aside = is_number and link.cue is not Cue.LOOSELY_ASSUMED and not _is_explicit(equation.right)
        self.setting.define(
            equation._replace(is_sound=not (is_result or is_aside)), is_new=ruling.status != "tested"
        )
        if is_new and not has_premises:
            return _DEFINED
        has_own_names = bool(ruling.givens) and link.cue is Cue.NONE
        is_meant = is_new or has_own_names or is_number and link.cue is not Cue.CONCLUDED
        return _DEFINED if not is_result and (is_meant or link.cue is Cue.LOOSELY_ASSUMED) else ruling

    def _as_hypothesis(
        self, link: Link, equation: StatedEquation, ruling: Ruling, is_assumed: bool
    ) -> Ruling:
        left, right, lasting, _ = equation
        if is_definable(right, left) and not self._is_known(right) and not trees.has_moment(left):
            is_fresh = not self._is_used(right) and link.cue is not Cue.CONCLUDED
            self.setting.define(StatedEquation(right, left, lasting, is_sound=False), is_new=True)
            return _DEFINED if is_fresh else ruling
        is_condition = _is_condition(left, right) if link.is_first else self.last.status == "given"
        is_condition &= link.is_first or is_value(right)
        is_condition |= (
            trees.word_of(left) in trees.MOMENTS and trees.is_variable(right) and _is_condition(left, right)
        )
        if not (is_assumed or is_condition or link.cue is Cue.LOOSELY_ASSUMED and link.is_alone):
            return ruling
        is_passing = is_value(right) and not trees.has_moment(left)
        self.notes.assume(
            trees.related(left, "=", right), min(lasting, Lasting.SECTION) if is_passing else lasting
        )
        return ruling if link.cue is Cue.CONCLUDED else _ASSUMED

    def _is_calculation(self, left: Node, right: Node) -> bool:
        """Whether it has only numbers and defined functions of them, which leaves nothing to assume."""
        calls = [node for node in walk(left, right) if node.text == trees.CALL]
        defined = {call.args[0].name.key for call in calls if self.notes.forms(call)}
        is_spelled_out = not any(node.is_name("I") for node in walk(left, right))
        return (
            is_spelled_out
            and trees.keys(left, right).keys() <= defined
            and all(
                trees.keys(form.right).keys() <= trees.keys(*form.parameters).keys()
                for call in calls
                for form in self.notes.forms(call)
            )
        )

    def _is_known(self, use: Node) -> bool:
        """Whether a name, or the whole that it is a member of, has a definition."""
        head = trees.head_of(use)
        is_part = head is not None and head is not use and use.text != trees.CALL
        stem = trees.stem(head.name.key) if head else ""
        return bool(self.notes.forms(use)) or is_part and stem in self.notes.definitions

    def _is_used(self, name: Node) -> bool:
        """Whether some definition mentions a name, which may then be solved for."""
        key = (trees.head_of(name) or name).name.key
        return any(
            key in trees.keys(forms[-1].right) for forms in list(self.notes.definitions.values())[-30:]
        )

    def _premises(self, left: Node, right: Node) -> list[Node]:
        """The latest equations that have most of this one's names."""

        def names(*roots: Node) -> set[str]:
            forms = (
                form.right for key in trees.keys(*roots) for form in self.notes.definitions.get(key, ())[:1]
            )
            return set(map(trees.stem, trees.keys(*roots, *forms)))

        own = set(map(trees.stem, trees.keys(left, right)))
        rows = [row for row in self.rows if trees.has_moment(row) <= trees.has_moment(left, right)]
        related = [row for row in rows if len(own) > 1 and 3 * len(own & names(row)) >= 2 * len(own)]
        return related[::-1][:2]

    def _remember(self, link: Link, left: Node, right: Node, ruling: Ruling) -> None:
        if ruling.status in FLAGGED:
            self.start = None
            return
        self.weakest = ruling if self.weakest.is_verified else self.weakest
        is_definition = link.is_first and ruling.status == "given"
        self.is_sound &= is_definition or ruling.is_verified and ruling.reason != QUOTES
        self.stated.setdefault((trees.signature(left), trees.signature(right)), ruling)
        start = self.start
        if start is None or link.cue is Cue.SUPPOSED:
            return
        self.stated.setdefault((trees.signature(start), trees.signature(right)), self.weakest)
        is_solved = ruling.reason == FOLLOWS
        if is_definable(start, right) and (not link.is_first or ruling.is_verified):
            self.setting.define(StatedEquation(start, right, is_sound=self.is_sound), is_new=is_solved)
        elif start.args and not trees.head_of(start) and not is_value(start):
            self.notes.quotable[trees.signature(start)] = StatedEquation(start, right, is_sound=self.is_sound)
        is_row = is_solved or not ruling.is_verified
        if ruling.always_fails and _rearranges(left, right):
            is_row = False  # it may be a slip, and what follows from a slip is not proved
        if is_row and not is_definable(start, right):
            self.row_formula = link.statement.formula
            self.rows = [*self.rows[-2:], trees.related(left, "=", right)]


def _rearranges(left: Node, right: Node) -> bool:
    """Whether it has the look of an identity: the same few names on both sides."""
    names = trees.keys(left).keys()
    has_members = any(map(trees.is_member, walk(left, right)))
    return len(names) > 1 and names == trees.keys(right).keys() and not has_members


def _is_explicit(side: Node) -> bool:
    side = side.args[0] if trees.is_transposed(side) else side
    return side.kind is Tag.MATRIX or side.kind is Tag.GROUP and len(side.args) > 1


def _is_condition(left: Node, right: Node) -> bool:
    """Whether it has the form of a hypothesis: XᵀX = I, Xᵀe = 0, Aᵀ = A, or a moment with its value."""
    is_identity = (right.args[0] if right.kind is Tag.SUB else right).is_name("I")
    is_property = len(trees.keys(left, right)) == 1 and any(map(trees.is_variable, (left, right)))
    is_moment = trees.word_of(left) in trees.MOMENTS and not trees.has_moment(right)
    is_simple = (
        is_moment and not trees.keys(left).keys() & trees.keys(right).keys() and len(trees.keys(left)) < 3
    )
    is_square = left.kind is Tag.SUPER and left.args[1].text == "2" and trees.is_variable(left.args[0])
    is_simple |= is_square and left.args[0].name.key not in trees.keys(right)
    return is_identity or is_property or is_simple or is_value(right) and not is_value(left)
