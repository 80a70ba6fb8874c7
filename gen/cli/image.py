"""`falconet image sign` and `falconet image verify`."""

import click

from falconet.cli import key_options as options
from falconet.cli.key_files import STANDARD, Files, note_standing, shown
from falconet.errors import InputError
from falconet.image.mcuboot import DamagedImageError, Image
from falconet.image.signature import signature_in, signed, verified
from falconet.image.slot import fitted
from falconet.keys import SignatureError
from falconet.keys.errors import about
from falconet.keys.loader import about_to_sign
from falconet.keys.signatures import FORMATS
from falconet.spec.values import byte_size

_image_argument = click.argument("image_file", metavar="IMAGE")


def _size(_context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    try:
        return None if text is None else byte_size(text)
    except ValueError as error:
        raise InputError(f"{option.opts[0]}: {error}") from None


@click.group(epilog=options.EPILOG)
def image() -> None:
    """Sign and verify firmware images in MCUboot's format.

    IMAGE is a binary file from `imgtool sign`, with or without a classic signature.
    """


@image.command(epilog=options.EPILOG)
@_image_argument
@click.option("--key", "key_file", required=True, metavar="FILE", help="The secret key.")
@click.option("--out", default=STANDARD, metavar="FILE", help="[default: standard output]")
@click.option("--format", type=options.one_of(*FORMATS), default="padded", show_default=True)
@click.option(
    "--slot-size",
    metavar="SIZE",
    callback=_size,
    help="Refuse an image that does not fit.  [default: a padded image's size]",
)
@click.option(
    "--trailer-size",
    metavar="SIZE",
    callback=_size,
    help="What must stay free at the slot's end.  [default: enough to swap 128 sectors]",
)
@options.seeds
@options.signer
@options.reading
@options.force
def sign(
    image_file: str,
    key_file: str,
    out: str,
    format: str,
    slot_size: int | None,
    trailer_size: int | None,
    seed_file: str | None,
    seed: str | None,
    signer: str,
    scheme: str | None,
    insecure: bool,
    force: bool,
) -> None:
    """Add a signature to IMAGE, in place of any earlier one by Falconet.

    Give the --format that the bootloader was built for.
    """
    files = Files([key_file, image_file, seed_file], [out], force=force)
    given_seed = options.seed_from(files, seed, seed_file)
    file = files.open(image_file)
    with about(shown(image_file)):
        old = Image.read(file)
        earlier = signature_in(old)
        old.require_installed_as_it_is()
        old.check_hashes()
    with about_to_sign(format, signer):
        key = files.secret_key(key_file, scheme, insecure)
    new = signed(old, key, format=format, seed=given_seed, signer=signer)
    with about(shown(image_file)):
        data = fitted(new.content(), old, slot_size, trailer_size)
    files.write(out, data)
    if earlier:
        click.echo(f"Note: replaced the signature by {earlier[0].key_name()}.", err=True)
    note_standing(key.scheme, key.degree)


@image.command(epilog=options.EPILOG)
@_image_argument
@click.option("--key", "key_file", required=True, metavar="FILE", help="Any key or certificate.")
@click.option(
    "--format",
    type=options.one_of(*FORMATS),
    help="Accept only this format, as a bootloader does.  [default: any]",
)
@options.reading
def verify(
    image_file: str, key_file: str, format: str | None, scheme: str | None, insecure: bool
) -> None:
    """Verify Falconet's signature of IMAGE, and the image's hash.

    The exit status is 0 if it is valid; 1 if it is not, or the image is damaged; and 2 for bad
    usage or a file that is no image.
    """
    files = Files([key_file, image_file], [])
    file = files.open(image_file)
    key = files.key(key_file, scheme, insecure).public_key
    try:
        with about(shown(image_file)):
            found = Image.read(file)
        descriptor = verified(found, key, format=format)
    except DamagedImageError as error:
        raise SignatureError(str(error)) from None
    note_standing(key.scheme, key.degree)
    click.echo(
        f"Valid: version {found.version}, {descriptor.format} format, key {descriptor.key_name()}."
    )
