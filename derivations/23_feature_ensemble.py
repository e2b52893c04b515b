from page import Page

from symrisk import Ensemble, LeastSquares, LinearModel, OnFeatures

X = [[1, 0, 1], [0, 1, 1], [1, 1, 0], [1, 0, 0]]
model = LinearModel(X, [1, 1, 1], noise_variance=2)
members = [OnFeatures(LeastSquares(), kept) for kept in ([0, 1], [0, 2], [1, 2])]
moment = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
together = model.risk(Ensemble(members), second_moment=moment)
rules = {"features 1, 2": members[0], "features 1, 3": members[1], "features 2, 3": members[2]}
risks = {name: model.risk(rule, second_moment=moment) for name, rule in rules.items()}
risks |= {"their average": together, "all three": model.risk(LeastSquares(), second_moment=moment)}

page = Page("An ensemble on subsets of the features")
page.text(r"""
    An average of linear rules is a linear rule, so the first part gives its risk exactly. Take a design
    with the rows $(1, 0, 1)$, $(0, 1, 1)$, $(1, 1, 0)$ and $(1, 0, 0)$, all three coefficients equal to~1,
    noise of variance~2, and a test point with second moment $I$. Fit least squares on each pair of
    features, and average the three fits. The last column is least squares on all features at once.
""")
page.table(
    ["", *risks],
    [
        [label, *(getattr(risk, part) for risk in risks.values())]
        for label, part in (("squared bias", "squared_bias"), ("variance", "variance"), ("risk", "total"))
    ],
)
page.text(rf"""
    The members' risks average ${sum(together.member_risks) / 3}$ and the diversity is
    ${together.diversity}$, which leaves ${together.total}$. Each member is badly biased by the feature
    that it lacks, but in a direction of its own, so much of the bias cancels.
""")
