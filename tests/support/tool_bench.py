"""Calling a built-in domain's tools directly, on the fork of a frozen task."""

import pytest


class ForkBench:
    """A subclass names the `domain`."""

    def __init__(self, task_id):
        self.task = self.domain.tasks[f"{self.domain.name}-{task_id}"]
        self.fork = self.domain.fork(self.task)
        self.now = self.task.now or self.domain.now

    def arguments(self, tool, at=-1):
        return [step.arguments for step in self.task.reference if step.tool == tool][at]

    def call(self, tool, **arguments):
        outcome = self.fork.call(tool, arguments, self.now)
        assert not outcome.error, outcome.result
        return outcome.result

    def repeat(self, tool):
        """Make the call as the reference does."""
        return self.call(tool, **self.arguments(tool))

    def refusal(self, tool, **arguments):
        outcome = self.fork.call(tool, arguments, self.now)
        assert (outcome.error, list(outcome.changes)) == ("refusal", [])
        return outcome.result

    def breaches(self):
        return " ".join(self.fork.breaches(self.now))

    @classmethod
    def fixture(cls):
        @pytest.fixture
        def bench():
            opened = []

            def open_bench(task_id):
                opened.append(cls(task_id))
                return opened[-1]

            yield open_bench
            for each in opened:
                each.fork.close()

        return bench
