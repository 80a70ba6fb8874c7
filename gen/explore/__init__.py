"""Searches a spec's variants for their Pareto front, or for the best one within a budget."""
