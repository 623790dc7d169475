"""Language codes and names."""

import functools

from cogjax_schemas.errors import CogjaxError


@functools.cache
def language_code(given: str) -> str:
    """The ISO 639 code in a tag such as `EN`, `eng` or `en-GB`. As in word lists, `cmn` is `zh`."""
    import langcodes

    tag = given.strip().replace("_", "-")
    if langcodes.tag_is_valid(tag) and (code := langcodes.Language.get(tag).prefer_macrolanguage().language):
        return code
    raise CogjaxError(f"{given!r} is not a language code. Use ISO 639, such as en, de or ko.")
