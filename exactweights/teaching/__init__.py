"""Exact answer keys: worked solutions, exam variants and marking."""

from pathlib import Path
from typing import Any

from exactweights.ensemble.problem import Problem
from exactweights.render.pages import Document
from exactweights.teaching import grading, record, solution_key, variants
from exactweights.teaching.exams import Exam
from exactweights.teaching.gradebook import Gradebook
from exactweights.teaching.plan import Plan
from exactweights.teaching.topics import TOPICS
from exactweights.teaching.worked import Worked

__all__ = ["TOPICS", "Document", "Exam", "Gradebook", "exam", "grade", "key"]


def key(
    problem: Problem,
    *,
    nonnegative: bool = False,
    lower: Any = None,
    upper: Any = None,
    title: str = "Worked solution",
    paper: str = "a4",
) -> Document:
    """The solution step by step, or a summary if the problem is too large for that."""
    worked = Worked(problem, problem.members.bounds(nonnegative, lower, upper))
    blocks = solution_key.in_full(worked) or solution_key.summary(
        worked, solution_key.certificate_text(worked), None
    )
    return solution_key.titled(title, blocks, paper)


def exam(**settings: Any) -> Exam:
    """Draw an exam. The settings are those of its TOML file, such as variants, seed and topics."""
    plan = Plan.of(settings)
    return Exam(plan, variants.draw(plan))


def grade(record_file: str | Path, responses: str | Path) -> Gradebook:
    """Mark a table of responses against the record.json of an exam."""
    return grading.grade(record.read(Path(record_file)), Path(responses))
