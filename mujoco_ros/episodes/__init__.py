"""Scenarios from outside: actions for Gymnasium, batches of episodes, reports and data sets."""
