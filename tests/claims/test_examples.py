"""Worked examples, with no markers. The expected values are worked out by hand."""

import pytest

from exactweights import check_text

INDEPENDENT = "Two forecasts have independent errors with variances 1 and 3. "
ASSETS = "Two assets have standard deviations of 10% and 20%, and a correlation of 0.25. "
BIASED = r"The forecasts' errors are independent, with $e_1 \sim N(1, 1)$ and $e_2 \sim N(0, 2)$. "
MATRIX = r"The forecasts have covariance matrix $\Sigma = \begin{pmatrix}2&1\\1&4\end{pmatrix}$. "
TABLE = (
    "Two assets are uncorrelated.\n\n| Asset | Variance |\n|---|---|\n| Gold | 1 |\n| Oil | 3 |\n\n"
)


def last(text):
    return check_text(text).findings[-1]


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        (INDEPENDENT + "The optimal weights are {}.", "0.75 and 0.25", "0.25 and 0.75"),
        (INDEPENDENT + "The optimal weight on the second is {}.", "1/4", "1/3"),
        (INDEPENDENT + "The minimum variance is {}.", "0.75", "0.85"),
        (INDEPENDENT + "The simple average has variance ${}$.", "(1 + 3)/4", "(1 + 3)/2"),
        (INDEPENDENT + "The optimum {} the simple average.", "beats", "loses to"),
        (INDEPENDENT + "The optimal weights are $(3/4, 1/4)$. The variance is {}.", "0.75", "0.5"),
        (ASSETS + "The equally weighted portfolio has variance {}.", "0.015", "0.0125"),
        (ASSETS + "A portfolio with 80% in A and 20% in B has variance {}.", "0.0096", "0.008"),
        (ASSETS + "Their covariance is {}.", "0.005", "0.05"),
        (
            ASSETS.replace("a corr", "a negative corr") + "The average has variance {}.",
            "0.01",
            "0.015",
        ),
        (BIASED + "The optimal weights are ${}$.", "(1/2, 1/2)", "(2/3, 1/3)"),
        (MATRIX + "The minimum-variance portfolio puts {} in the first.", "75%", "60%"),
        (MATRIX + "For weights $(w, 1 - w)$ the risk is ${}$.", "4w^2 - 6w + 4", "4w^2 - 7w + 4"),
        (TABLE + "The minimum-variance portfolio invests {} in oil.", "25%", "75%"),
        (INDEPENDENT + "\n\n| Rule | Risk |\n|---|---|\n| Optimal | {} |\n", "0.75", "0.6"),
        (INDEPENDENT + "\n\n| | Equal | Best single |\n|-|-|-|\n| Risk | 1 | {} |\n", "1", "3"),
        (INDEPENDENT + "\n\n| $w_1$ | Variance |\n|---|---|\n| 0.2 | {} |\n", "1.96", "2.6"),
        (
            "Three assets each have variance 9, and every pair has correlation 0.5. "
            "The equally weighted portfolio has variance {}.",
            "6",
            "3",
        ),
    ],
)
def test_results_are_judged_against_the_solver(text, right, wrong):
    assert last(text.replace("{}", right)).verdict == "exact"
    assert last(text.replace("{}", wrong)).verdict == "wrong"


def test_a_known_mistake_is_named():
    assert last(BIASED + "\nThe optimal weights are $(2/3, 1/3)$.").message.splitlines() == [
        "The exact value is (0.5, 0.5). This relies on line 1.",
        "Likely mistake: used C for M. The risk is variance plus squared bias, so use M = C + bb'.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        INDEPENDENT + "\n\n## Next\n\nThe optimal weights are 0.5 and 0.5.",
        INDEPENDENT + "No weight may exceed 60%. The optimal weights are 0.6 and 0.4.",
        INDEPENDENT + "The first overshoots by 2. The optimal weights are 0.375 and 0.625.",
        INDEPENDENT + "The optimal weights on B and A are 0.25 and 0.75, respectively.",
        INDEPENDENT + "If they were correlated, the simple average would have variance 1.5.",
        INDEPENDENT + "In a simulation, the simple average has variance 1.04.",
        INDEPENDENT + "Add a third. The simple average has variance 0.78.",
        INDEPENDENT + "Next year both variances double. The simple average has variance 2.",
        INDEPENDENT + "The first is biased by 2. The simple average has risk 1.",
        INDEPENDENT + "If the second variance falls to 1, the optimal weights are 0.5 and 0.5.",
        INDEPENDENT + "The simple average has a variance 0.25 higher.",
        INDEPENDENT + "The noisier forecast gets an optimal weight of 0.75.",
        "Two forecasts have variances 1 and 3. We cannot assume that they are independent. "
        "The optimal weights are 0.75 and 0.25.",
        ASSETS + "We maximise the Sharpe ratio. The optimal weights are 0.5 and 0.5.",
        ASSETS + "These are monthly. Over a year, the average has variance 0.18.",
    ],
)
def test_a_result_for_another_problem_is_not_judged(text):
    assert not check_text(text).findings


def test_a_new_correlation_replaces_the_old():
    text = ASSETS + "The average has variance 0.015. Now the correlation falls to zero. "
    assert last(text + "The average has variance 0.0125.").verdict == "exact"


def test_without_short_sales_the_optimum_is_the_nonnegative_one():
    text = "Two assets have variances 1 and 4 and covariance 1.5. There are no short sales. "
    assert last(text + "The optimal weights are 1 and 0.").verdict == "exact"
    assert not check_text(text + "The optimal weights are 1.25 and -0.25.")["exact"]


def test_the_risk_of_a_portfolio_may_be_its_standard_deviation():
    # The variance is (0.01 + 0.04 + 0.01) / 4 = 0.015.
    assert last(ASSETS + "The equally weighted portfolio has a risk of 12.2%.").verdict == "rounded"
    assert last(ASSETS + "The equally weighted portfolio has a risk of 15%.").verdict == "wrong"
