"""The parts that ask why. Options and feedback are plain text, which every quiz system takes."""

from exactweights.teaching.questions import Concept

SUM_TO_ONE = Concept(
    "Why does it matter, for the formula of the risk, that the weights sum to one?",
    (
        "The outcome then cancels, and only the members' errors remain.",
        "With a sum of s, the combined error gains the extra term (s - 1) times the outcome.",
    ),
    [
        (
            "The combined prediction is then sure to be free of any bias.",
            "The combined bias is the weighted sum of the biases, which need not be zero.",
        ),
        (
            "Each of the weights is then sure to lie between zero and one.",
            "The weights 2 and -1 also sum to one.",
        ),
        (
            "The covariances between the errors then drop out of the risk.",
            "Each covariance still enters twice, times the two weights.",
        ),
    ],
)

INVERSE_VARIANCE = Concept(
    "Weights in inverse proportion to the variances are not optimal here. Why not?",
    (
        "They minimise the variance, and leave out the squared bias.",
        "The risk adds the square of the combined bias, and that depends on the weights too.",
    ),
    [
        (
            "They are optimal only when the two variances are the same.",
            "For independent errors with no bias they are optimal, whatever the variances.",
        ),
        (
            "They should be in inverse proportion to the standard deviations.",
            "Weights are squared in the risk, so it is the variances that count.",
        ),
        (
            "They leave out the covariance between the two members' errors.",
            "These errors are independent, so their covariance is zero.",
        ),
    ],
)

NONNEGATIVE = Concept(
    "Take two unbiased members. When does the formula for the optimum give a negative weight?",
    (
        "When the covariance is above the smaller variance.",
        "A weight has the sign of the other member's variance less the covariance.",
    ),
    [
        (
            "Whenever the covariance of the errors is negative.",
            "A negative covariance makes both weights positive.",
        ),
        (
            "Whenever the covariance of the errors is positive.",
            "A small positive covariance leaves both weights positive.",
        ),
        (
            "When one variance is more than twice the other one.",
            "With independent errors both weights are positive, whatever the variances.",
        ),
    ],
)

_SHIFT = "Another optimum needs a shift of weight that keeps the sum and adds no risk."
UNIQUENESS = Concept(
    "$M$ is singular. What decides whether the optimum is unique?",
    ("Whether a nonzero null vector of M has entries that sum to zero.", _SHIFT),
    [
        ("Nothing does: a singular M always has infinitely many optima.", _SHIFT),
        ("Whether a nonzero null vector of M has entries of both signs.", _SHIFT),
        ("Whether the entries on the diagonal of M are all above zero.", _SHIFT),
    ],
)

SEVERAL_OPTIMA = Concept(
    "Which shifts of weight lead from one optimum to another?",
    ("The null vectors of M whose entries sum to zero.", _SHIFT),
    [
        ("All of the vectors whose entries sum to zero.", _SHIFT),
        ("The null vectors of M whose entries sum to one.", _SHIFT),
        ("The eigenvectors of M for its largest eigenvalue.", _SHIFT),
    ],
)

AVERAGE = Concept(
    "How can the plain average of independent errors do worse than a single member?",
    (
        "It gives a noisy member as much weight as a precise one.",
        "A large variance, even at a ninth of its size, can outweigh what averaging gains.",
    ),
    [
        (
            "It adds a bias that none of the members has on its own.",
            "An average of unbiased errors is unbiased.",
        ),
        (
            "It counts each covariance between two members twice.",
            "Independent errors have no covariance to count.",
        ),
        (
            "It has the mean of the members' variances as its risk.",
            "The weights are squared, so its risk is that mean divided by the number of members.",
        ),
    ],
)

VALIDATION = Concept(
    "What do the fitted weights guarantee?",
    (
        "The least mean squared error on the validation rows.",
        "The weights are tuned to those rows, noise included, and new rows may differ.",
    ),
    [
        (
            "The least expected squared error on a new observation.",
            "That needs the true second moments, which the validation rows only estimate.",
        ),
        (
            "A smaller error than each member on every validation row.",
            "Only the mean over the rows is minimised.",
        ),
        (
            "A mean residual of exactly zero on the validation rows.",
            "The stack has no constant term, so its mean residual need not vanish.",
        ),
    ],
)
