"""twentyfold check"""

from twentyfold.cli.options import Domains, Json, Tasks, print_json
from twentyfold_core.errors import InputError
from twentyfold_core.garbage import keep_imports
from twentyfold_runner.certify.suite import certify
from twentyfold_runner.certify.terminal import print_certificate, progress_bar


def check(*, domain: Domains = (), task: Tasks = (), json: Json = False, jobs: int | None = None) -> int:
    """Prove, with the real tools and grader, that each task is fair and hard to fool.

    Parameters
    ----------
    jobs
        How many processes to use. By default, one for each core.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"--jobs must be 1 or more, not {jobs}.")
    keep_imports()
    with progress_bar() as progress:
        certificate = certify(domain, task, jobs, progress)
    if json:
        print_json(certificate.model_dump(mode="json"))
    else:
        print_certificate(certificate)
    return 0 if certificate.passed else 1
