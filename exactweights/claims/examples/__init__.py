"""Worked examples of combining forecasts or assets, judged against the solver."""
