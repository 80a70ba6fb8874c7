"""Arguments that could be misread or dropped are refused, on the command line and in Python."""

from pathlib import Path

import pytest
from keys.test_secrecy import leaves, value_options
from keys.tool import FNDSA, MESSAGE, falconet, secret_key

from falconet import keys
from falconet.keys.text import from_hex

pytestmark = pytest.mark.usefixtures("folder")


def test_every_option_that_takes_one_value_refuses_two():
    tried = 0
    for words, command in leaves():
        for option in value_options(command):
            if not option.multiple:
                name = option.opts[0]
                falconet(*words, name, "1", f"{name}=2", status=2, says="is given 2 times")
                tried += 1
    assert tried > 100


def test_a_switch_or_a_list_may_repeat_and_a_value_may_look_like_an_option():
    falconet("key", "inspect", "falcon.pub", "--insecure", "--insecure")
    falconet("key", "mu", "fndsa.pub", "message", "--context", "--context")
    listed = "measure --elf none.elf --function f --arg 1 --arg 2"
    falconet(*listed.split(), status=2, says="none.elf")


@pytest.mark.parametrize("separator", [",", ", ", " ", ":", "-", "\n"])
@pytest.mark.parametrize("digits", ["{:x}", "{:#x}"])
@pytest.mark.parametrize("command", ["keygen --out new.key", "sign --key falcon.key message"])
def test_a_seed_with_a_group_of_one_digit_is_refused(command, digits, separator):
    for values in (range(48), [7] * 64, [*range(16, 48), 1, 2]):
        seed = separator.join(map(digits.format, values))
        falconet(*command.split(), "--seed", seed, status=2, says="Falconet 0.1.0 joined")
    assert not Path("new.key").exists()


def test_a_seed_with_whole_bytes_gives_the_same_key_in_any_spelling():
    seed = bytes(range(48))
    for text in (
        seed.hex(),
        seed.hex(":"),
        seed.hex(" ", 4),
        ",".join(f"{byte:#04x}" for byte in seed),
        f"0x{seed.hex()[:75]}\n{seed.hex()[75:]}",
    ):
        falconet("keygen", "--scheme", FNDSA, "--out", "new.key", "--force", "--seed", text)
        assert keys.load_secret_key("new.key") == secret_key(FNDSA)


@pytest.mark.parametrize("text", ["0x1,0x2,0xab,0x0", "1 2 ab 0", "1:2:AB:0", "1\n2\nab\n0"])
def test_elsewhere_a_group_is_one_byte(text):
    mu = secret_key(FNDSA).public_key.mu(MESSAGE, context=b"\x01\x02\xab\x00")
    result = falconet("key", "mu", "fndsa.pub", "message", "--context-hex", text)
    assert result.out.decode().strip() == mu.data.hex()


@pytest.mark.parametrize("text", ["57, 192, 6", "0x123,0x456", "1 2345 6", "123 456"])
def test_groups_that_are_no_bytes_are_ambiguous(text):
    with pytest.raises(keys.InputError, match="ambiguous"):
        from_hex(text)


def test_a_wrong_type_is_a_type_error():
    key = secret_key()
    public, signature = key.public_key, key.sign(MESSAGE)
    calls = [
        lambda value: keys.SecretKey(value, key.data),
        lambda value: keys.SecretKey("falcon", value),
        lambda value: keys.PublicKey("falcon", public.data, insecure=value),
        lambda value: keys.SecretKey.generate(value),
        lambda value: keys.SecretKey.generate("falcon", [value]),
        lambda value: keys.SecretKey.generate("falcon", keygen=value),
        lambda value: key.sign(MESSAGE, format=value),
        lambda value: key.sign(MESSAGE, signer=value),
        lambda value: key.sign(MESSAGE, context=value),
        lambda value: public.verify(value, MESSAGE),
        lambda value: public.verify(b"", value),
        lambda value: public.verify(signature, MESSAGE, format=value),
        lambda value: keys.Digest.of(value, MESSAGE),
        lambda value: keys.attach(value, MESSAGE),
        lambda value: keys.attach(signature, value),
        lambda value: keys.encode_key(key, value),
        lambda value: keys.encode_key(key, "c", name=value),
        lambda value: keys.encode_key(key, "der", oid=value),
        lambda value: keys.save_key(key, value),
        lambda value: keys.save_key(key, "falcon.key", force=value),
        lambda value: keys.save_key_pair(value, "a", "b"),
        lambda value: keys.load_key("falcon.key", scheme=value),
        *(keys.detach, keys.encode_key, keys.decode_key, keys.load_key, keys.load_signature),
        *(keys.ExpandedKey, keys.ExpandedKey.of, keys.PreparedKey.of, keys.Mu),
    ]
    for call in calls:
        for value in (7, 1.5, object()):
            with pytest.raises(TypeError):
                call(value)
    for call in (
        lambda: keys.ExpandedKey.of(public),
        lambda: keys.PreparedKey.of(key),
        lambda: keys.save_key_pair(public, "a", "b"),
        lambda: keys.save_key(key, "falcon.key", force="no"),
        lambda: keys.SecretKey.generate(b"falcon"),
        lambda: keys.SecretKey.generate("falcon", None),
        lambda: keys.detach(signature.hex()),
    ):
        with pytest.raises(TypeError):
            call()
