import errno
import itertools
import os
import signal
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from keys.tool import FNDSA, falconet, secret_key

from falconet.keys import InputError, load_public_key, load_secret_key, save_key, save_key_pair

pytestmark = pytest.mark.usefixtures("folder")


def contents():
    files = filter(Path.is_file, Path().rglob("*"))
    return {path: (path.read_bytes(), path.stat().st_mode) for path in files}


def mode(name):
    return stat.S_IMODE(Path(name).stat().st_mode)


@pytest.fixture
def no_umask():
    before = os.umask(0)
    yield
    os.umask(before)


@pytest.mark.parametrize(
    "command",
    [
        "keygen --scheme fndsa-2026-07",
        "key convert falcon.key --encoding der",
        "key convert falcon.key --encoding c",
        "key expand falcon.key",
        "key expand falcon.key --encoding c",
    ],
)
def test_secrets_get_mode_0600_and_replace_nothing_unasked(no_umask, command):
    Path("out").write_bytes(b"precious")
    before = contents()
    falconet(*command.split(), "--out", "out", status=2, says="--force")
    assert contents() == before
    falconet(*command.split(), "--out", "out", "--force")
    assert mode("out") == 0o600
    load_secret_key("out")


def test_public_keys_follow_the_umask(no_umask):
    falconet("key", "public", "falcon.key", "--out", "out")
    assert mode("out") == 0o666


def test_a_pair_is_refused_if_either_file_exists():
    before = contents()
    falconet("keygen", "--out", "falcon", status=2, says="falcon.pub exists")
    assert contents() == before


@pytest.fixture(params=["unnamed drafts", "named drafts"])
def drafts(request, monkeypatch):
    if request.param == "named drafts":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)


def before_call(monkeypatch, number, action, steps=("link", "replace", "unlink", "fsync")):
    """Run `action` before that call, counted over all steps. Returns the list of calls."""
    calls = []

    def counted(real):
        def step(*arguments, **options):
            calls.append(real.__name__)
            if len(calls) == number:
                action()
            return real(*arguments, **options)

        return step

    for name in steps:
        monkeypatch.setattr(os, name, counted(getattr(os, name)))
    return calls


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "Disk full"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing_call", [1, 2])
@pytest.mark.parametrize("steps", [("fsync",), ("link", "replace")])
@pytest.mark.parametrize("name", ["new", "falcon"])
def test_a_failure_leaves_the_old_pair_or_none(
    drafts, monkeypatch, name, steps, failing_call, error
):
    def fail():
        raise error

    before = contents()
    before_call(monkeypatch, failing_call, fail, steps)
    with pytest.raises((InputError, KeyboardInterrupt)):
        save_key_pair(secret_key(FNDSA), f"{name}.key", f"{name}.pub", force=True)
    assert contents() == before


def save_until(monkeypatch, number, ending):
    """Replace the pair in a child that gets a signal at that call. False if it never came."""
    new = secret_key(FNDSA)
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            before_call(monkeypatch, number, lambda: os.kill(os.getpid(), ending))
            save_key_pair(new, "falcon.key", "falcon.pub", force=True)
        finally:
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_process_that_ends_at_any_step_leaves_no_mismatched_pair(drafts, monkeypatch, ending):
    names, strays = set(Path().iterdir()), 0
    for number in itertools.count(1):
        was_ended = save_until(monkeypatch, number, ending)
        key = load_secret_key("falcon.key")
        if ending == signal.SIGTERM:
            assert (key, set(Path().iterdir())) == (secret_key(FNDSA), names)
        if Path("falcon.pub").exists():
            assert load_public_key("falcon.pub") == key.public_key
        strays += bool(set(Path().iterdir()) - names)
        save_key_pair(secret_key(), "falcon.key", "falcon.pub", force=True)
        assert set(Path().iterdir()) == names
        if not was_ended:
            break
    assert number > 5
    # Only just before its rename does an unnamed draft have a name.
    assert strays <= 1 or not hasattr(os, "O_TMPFILE")


def test_writers_of_one_pair_take_turns():
    keys = [secret_key(), secret_key(FNDSA)] * 8
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: save_key_pair(key, "a.key", "a.pub", force=True), keys))
    assert load_public_key("a.pub") == load_secret_key("a.key").public_key


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--out falcon.pem", "falcon.pub is the public key of another"),
        ("--out falcon", "falcon.pub is the public key of another"),
        ("--out fndsa.key --public falcon.pub", "falcon.pub is the public key of another"),
        ("--out raw.key", "raw.pub is the public key of another"),
        ("--out falcon.pub --public new.pub", "falcon.pub is the public key of another"),
        ("--out far/new.key --public far/lone.pub", "the public key of another secret key"),
        ("--out far/lone.key", "lone.pub is the public key of another"),
        ("--out new.key --public falcon.key", "falcon.key holds a secret key"),
    ],
)
def test_force_replaces_no_file_of_another_pair(options, words):
    Path("far").mkdir()
    save_key(secret_key().public_key, "far/lone.pub")
    save_key(secret_key().public_key, "raw.pub", "raw")
    before = contents()
    falconet("keygen", *options.split(), "--force", status=2, says=words)
    assert contents() == before


@pytest.mark.parametrize("missing", [None, "fndsa.pub"])
def test_force_replaces_what_there_is_of_its_own_pair(missing):
    if missing:
        Path(missing).unlink()
    falconet("keygen", "--scheme", FNDSA, "--out", "fndsa.key", "--force")
    assert load_public_key("fndsa.pub") == load_secret_key("fndsa.key").public_key
    assert load_secret_key("fndsa.key") != secret_key(FNDSA)


def test_a_file_that_appears_meanwhile_is_kept(monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: Path("new.key").write_bytes(b"theirs"))
    with pytest.raises(InputError, match="exists"):
        save_key_pair(secret_key(), "new.key", "new.pub")
    assert Path("new.key").read_bytes() == b"theirs"
    assert not Path("new.pub").exists()


def test_a_file_system_without_hard_links_works(drafts, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    save_key(secret_key(), "new.key")
    assert (load_secret_key("new.key"), mode("new.key")) == (secret_key(), 0o600)


@pytest.mark.parametrize(
    "command",
    [
        "sign --key falcon.key message --out message",
        "sign --key falcon.key message --out ./falcon.key",
        "sign --key falcon.key message --out link",
        "key public link --out falcon.key",
        "keygen --seed-file falcon.pub --out falcon.key",
    ],
)
def test_not_even_force_replaces_an_input(command):
    Path("link").symlink_to("falcon.key")
    before = contents()
    falconet(*command.split(), "--force", status=2, says="is an input too")
    assert contents() == before


def test_links_are_kept_and_special_files_refused():
    Path("link").symlink_to("target")
    falconet("key", "convert", "falcon.key", "--out", "link", status=2, says="exists")
    falconet("key", "convert", "falcon.key", "--out", "link", "--force")
    assert Path("link").is_symlink() and mode("target") == 0o600
    os.mkfifo("pipe")
    falconet("key", "public", "falcon.key", "--out", "pipe", "--force", status=2, says="regular")
    assert Path("pipe").is_fifo()
