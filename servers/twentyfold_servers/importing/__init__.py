"""What the importers of other suites share."""
