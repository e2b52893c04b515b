"""The conditional laws and the mixtures that the hypotheses state of variables."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from symrisk.kernel.normal_form.assumptions import is_random
from symrisk.kernel.normal_form.poly import Atom, Poly, of
from symrisk.kernel.normal_form.stated_laws import Law, Reader, read_law
from symrisk.kernel.normal_form.sums import fresh_index
from symrisk.language import Op, Term, law_statements
from symrisk.language.term import VARIABLES

Variables = frozenset[Atom]


class ConditionalLaw(NamedTuple):
    statement: Term
    parents: Variables
    law: Law  # its parameters are functions of the parents


class Component(NamedTuple):
    weight: Poly
    law: Law
    indices: list[Atom]  # to be summed over


class Hierarchy:
    def __init__(self, read: Reader) -> None:
        self._read, self._atom = read, read.setting.atom
        self._conditionals = [h for h in read.setting.conditionals if self._parents(h) is not None]
        self._laws: dict[Atom, list[ConditionalLaw]] = {}

    def _parents(self, conditional: Term) -> Variables | None:
        given = [term for term in conditional.args[1:] if is_random(term)]
        return frozenset(map(self._atom, given)) if all(term.op in VARIABLES for term in given) else None

    def has(self, variable: Atom) -> bool:
        """Whether a conditional law or a mixture is stated of it, so that its moments may be infinite."""
        stated = [
            *(h.args[0] for h in self._read.setting.conditionals),
            *self._read.setting.mixtures.values(),
        ]
        laws = (law for law in stated if law.op is not Op.INDEPENDENT and law.data != "any")
        return any(variable.data in law.args[0].free for law in laws)

    def laws(self, variable: Atom) -> list[ConditionalLaw]:
        if variable not in self._laws:
            self._laws[variable] = [
                ConditionalLaw(conditional, parents, read_law(self._read, variable, law))
                for conditional in self._conditionals
                if (law := conditional.args[0]).op is not Op.INDEPENDENT
                and law.args[0] is variable.data
                and variable not in (parents := self._parents(conditional) or frozenset())
                and all(law_statements.is_function_of(part, conditional.args[1:]) for part in law.args[1:])
            ]
        return self._laws[variable]

    def separates(self, parents: Variables, variable: Atom, others: Variables) -> bool:
        """Whether the variable is said to be independent of the others, given the parents."""
        for conditional in self._conditionals:
            groups = conditional.args[0].args
            if conditional.args[0].op is Op.INDEPENDENT and self._parents(conditional) == parents:
                apart = {self._atom(group) for group in groups if group.op in VARIABLES}
                if variable in apart and others <= apart - {variable}:
                    return True
        return False

    def parts(self, variables: Variables, given: Variables) -> list[Variables]:
        """Sets that are said to be independent given some of `given`, each with those. Or else the whole."""
        for conditional in self._conditionals:
            statement, parents = conditional.args[0], self._parents(conditional) or frozenset()
            if statement.op is Op.INDEPENDENT and len(statement.args) > 1 and parents <= given & variables:
                sides = (side.args if side.op is Op.GROUP else (side,) for side in statement.args)
                atoms = ({self._atom(term) for term in side if term.op in VARIABLES} for side in sides)
                found = [part for side in atoms if (part := (variables - parents) & side)]
                is_split = sum(map(len, found)) == len(variables - parents) == len(frozenset().union(*found))
                if len(found) > 1 and is_split:
                    return [finer for part in found for finer in self.parts(part | parents, given)]
        return [variables]

    def components(self, variable: Atom) -> list[Component]:
        """None if the variable is no mixture."""
        mixture, found = self._read.setting.mixtures.get(variable.data), []
        for weight, law, indexed in law_statements.components(mixture) if mixture else ():
            read, indices = self._read, []
            if indexed:
                index, _, first, last = indexed.args
                indices = [fresh_index(read(last) - read(first) + 1)]
                read = read.binding(index, read(first) + of(indices[0]) - 1)
            # A covariance is symmetric. Turned, a member of a family of them comes out of E[xxᵀ] as written.
            stated = read_law(read, variable, law)
            found.append(Component(read(weight), replace(stated, covariance=stated.covariance.T), indices))
        return found
