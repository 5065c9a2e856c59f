"""A session's terminal state as ordinary SQLite files, rebuilt from the run folder alone."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from twentyfold_core.errors import DomainBug, InputError
from twentyfold_core.folders import DATABASE
from twentyfold_core.store import Store
from twentyfold_servers.backend import starting_changes
from twentyfold_servers.sqlite.copies import Copy


def export_state(store: Store, session_id: str, file: Path | None = None, *, force: bool = False) -> list[Path]:
    """Write the session's first database to `file`, and any other beside it as FILE-DATABASE. Returns the paths."""
    session = store.session(session_id)
    version = store.task_version(session.edition)
    if not version.seeds:
        raise InputError(f"Session {session.id} is an imported result, so the run holds no database for it.")
    rules = store.rules(version.rules)
    file = file or Path(f"{session.id}.db")
    if file.is_dir():
        raise InputError(f"{file} is a folder. Give a file's name.")
    targets = {name: file if name == rules.home else file.with_stem(f"{file.stem}-{name}") for name in version.seeds}
    for target in targets.values():
        if target.name.startswith(DATABASE) or target.resolve().parent == store.seed("").resolve().parent:
            raise InputError(f"{target} could overwrite a part of a run. Choose another file.")
        if target.exists() and not force:
            raise InputError(f"{target} exists. Choose another file, or pass --force to replace it.")
    batches = [starting_changes(version.task, rules), *(call.changes for call in store.calls(session.id))]
    for database, target in targets.items():
        seed = store.seed(version.seeds[database])
        if not seed.is_file():
            raise InputError(f"{store.folder} is damaged: it lacks the seed {seed.name}.")
        with TemporaryDirectory() as folder:
            draft = Path(shutil.copyfile(seed, Path(folder) / "state.db"))
            with closing(Copy(database, rules.databases[database], draft)) as copy:
                try:
                    copy.replay([[change for change in batch if change.database == database] for batch in batches])
                except DomainBug as error:
                    raise InputError(f"The journal of session {session.id} does not fit its seed. {error}") from error
                copy.commit()
            try:
                shutil.copyfile(draft, target)
            except OSError as error:
                raise InputError(f"Cannot write {target}: {error.strerror}. Choose another file.") from error
    return list(targets.values())
