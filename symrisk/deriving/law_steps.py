"""Steps for the means that take a posterior law, the law of a part, or a condition that they be finite."""

from __future__ import annotations

from symrisk.deriving.chain import Chain, operators
from symrisk.deriving.line_proofs import can_hold
from symrisk.deriving.reasons import Prose
from symrisk.deriving.shortest_form import MOMENTS, Shortener
from symrisk.kernel import replaced
from symrisk.language import Op, Term
from symrisk.prover.closed_forms.support import holds
from symrisk.prover.named_laws import margins_of_means, value_of_mean


def by_laws(chain: Chain) -> None:
    """Where a mean is finite only for some parameters, the result is stated for those."""
    if not any(h.op in (Op.LAW, Op.IID, Op.CONDITIONAL) and h.data != "any" for h in chain.goal.hypotheses):
        return
    margins = margins_of_means(chain.goal, chain.current)
    needed = [margin for margin in margins if not holds(chain.prover, chain.goal, margin)]
    if needed and can_hold(chain.prover, chain.goal, chain.goal.assuming(*needed)):
        chain.restrict(needed)

    def rewrite(_: Shortener, term: Term, why: list[Prose]) -> Term:
        for moment in [part for part in operators(term) if part.op in MOMENTS]:
            if found := value_of_mean(chain.prover, chain.goal, moment):
                term = replaced(term, moment, found.value)
                why += [(lemma,) for lemma in found.lemmas if (lemma,) not in why]
        return term

    chain.apply(rewrite, may_assume=True)
