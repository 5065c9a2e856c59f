"""From a run's verdicts to a report: trials.py reads the run, summary.py computes, and the others present it."""
