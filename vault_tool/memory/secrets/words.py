"""Tells words from random characters, and knows the words that people use about credentials."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A value with one of these says something about a credential: stored-in-1Password, required.
DESCRIBING = word_set("""
    a an and any are as at be by can do for from has if in into is it its must no non not of on one
    only or our per same see should the their this to too use via was when with without you your ask
    check choose confirm enter insert paste put read replace run set sent kept held lost forgot here
    there above below again auto always never none null nil undefined empty blank unset true false
    yes off tbd todo fixme unknown whatever anything something nothing elsewhere somewhere example
    sample dummy fake placeholder default mandatory optional invalid valid incorrect wrong forgotten
    forbidden hidden written chosen given shown known reset random strong weak long short secure
    insecure unique sensitive insensitive confidential private internal external temporary obsolete
    legacy identical different necessary alphanumeric numeric lowercase uppercase plain plaintext
    cleartext ciphertext string str text varchar bytes bool boolean int integer number object input
    field prompt stdin argument option options flag parameter variable value hash length min max
    minimum maximum least char chars character characters digits bit bits byte days hours minutes
    months env environment config settings file vault keychain keyring keystore manager store
    bitwarden lastpass keepass keepassxc vaultwarden dashlane gopass doppler infisical sops bcrypt
    scrypt contact request wiki docs ticket runbook owner policy login signin less free single
    about after before between during inside each every all they we have does nobody lives varies
    generate get obtain fill add copy create pick provide supply change
    specific compliant siehe wird im voir dans ver en см
""")
# A value with one of these, and with no digit or symbol, is the name of a credential: db_password.
NAMING = word_set("""
    password passwords passwd pass passphrase pwd pw secret secrets token tokens key keys apikey
    credential credentials creds auth api user username db database admin prod production staging
    dev local test app service account name new old current my passwort passe senha contraseña
""")
# What documentation and fresh installations put where a password goes.
STAND_INS = word_set("""
    changeme changeit changethis replaceme mypassword mysecret mysecretpassword mypass yourpassword
    secretpassword newpassword postgres postgresql mysql redis mongo root guest minioadmin rabbitmq
    foo bar baz foobar abc123 123456 testpass testpassword devpassword rootpassword dbpassword
""")

_TERM = re.compile(
    r"""
      argon2(?:id|i|d)? | pbkdf2 | (?:hmac)?sha\d{1,3}(?:sum)? | md[45] | blake[23][bs]? | crc32
    | aes\d{3}(?:gcm|cbc)? | x?chacha20 | poly1305 | rsa\d{4} | (?:ed|x|curve)25519 | 3des | scram
    | [hrep]s(?:256|384|512) | p(?:256|384|521) | secp\d{3}[kr]1 | x509 | pkcs\#?\d{1,2} | fips\d+
    | base(?:16|32|36|58|62|64|85)(?:url)? | b64[a-z]{0,6} | utf(?:8|16|32)(?:mb4|le|be)?
    | latin1 | oauth[12] | saml2 | fido2 | u2f | 2fa | ntlmv2 | wpa[23] | tls1? | ipv[46] | http[23]
    | 1password | keepass2 | s256 | auth0 | k[38]s | s3 | r2 | ec2 | route53 | i18n | l10n | a11y
    | aws4 | e2e | log4j2? | neo4j | boto3 | psycopg[23] | python[23] | sqlite3 | win32 | x86
    | a(?:rm|md)64 | uuid(?:v?\d) | (?:rfc|iso)\d{3,5} | soc2
    | [ui](?:nt)?(?:8|16|32|64|128)(?:array)? | v\d{1,3} | q[1-4]
    | \d{1,6}(?:[smhdkx]|ms|[kmg]b|min|(?:sec|hour|day|bit|byte|char|character|digit)s?)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ABBREVIATION = re.compile("[A-Za-z][a-z]{0,2}|[A-Z]{2,4}")
_SEPARATORS = re.compile(r"[-_./\\:,'’ ()]+")
# A word, an abbreviation, a number, or letters that are not ASCII.
_RUN = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[^\W\x00-\x7f]+")
# Pairs of letters that words seldom have.
_ODD_PAIR = re.compile(
    r"""
      q[^ul] | [^aeiouns]q | j[^aeious] | [^aeioubdn]j | [^aeiounl]x | x[^aeioucpty] | v[^aeiouy]
    | [^aeioutzn]z | z[^aeiouyz] | [bcfghkmpw][vw] | [cfhkpw][bdg] | [bdgmpt]k | [bcghw]f
    | [fgkw][cp] | [bf]h | [bfkw]m | [iuy]y | [iu]w | uu | [ihy]h | [^aeiouy]{6}
    """,
    re.VERBOSE,
)
_VOWEL = re.compile("[aeiouy]")


def pieces(value: str) -> list[str]:
    """Split a value at the marks that join words, such as hyphens and dots."""
    return [piece for piece in _SEPARATORS.split(value) if piece]


def words(value: str) -> list[str]:
    """Return the words of a value in lower case, taking camelCase apart too."""
    if not value.isascii():
        return re.findall(r"[^\W\d_]+", value.lower())
    return [run.lower() for run in _RUN.findall(value) if not run.isdigit()]


def has_digit(value: str) -> bool:
    return any(letter.isdigit() for letter in value)


def is_participle(word: str) -> bool:
    """Whether this is a word in lower case such as "hashed"."""
    return bool(re.fullmatch("[a-z]{3,}ed", word))


def is_term(piece: str) -> bool:
    """Whether this is a technical term or a quantity that has a digit in it: sha256, 90days."""
    return bool(_TERM.fullmatch(piece))


def is_plain(value: str) -> bool:
    """Whether a value is only words, numbers and terms, with nothing glued together."""
    if not all(piece.isalpha() or piece.isdigit() or is_term(piece) for piece in pieces(value)):
        return False
    return not is_random(value)


def is_random(value: str, share: float = 0.45) -> bool:
    """Whether at least this share of a value's letters and digits form no words.

    Entropy would not do: a short key has no more of it than a long name has.
    """
    noise = total = 0
    for piece in pieces(value):
        if piece.isdigit():
            continue
        total += sum(map(str.isalnum, piece))
        if _ABBREVIATION.fullmatch(piece) or is_term(piece) or _is_compound(piece):
            continue
        runs = _RUN.findall(piece)
        if sum(map(str.isdigit, runs)) >= 3:  # whatever is between the digits is a word by chance
            noise += sum(map(len, runs))
        else:
            noise += sum(len(run) for run in runs if not _is_word(run.lower()))
    return noise >= 6 and noise >= share * total


def _is_compound(piece: str) -> bool:
    """Whether a piece could be words run together, such as "webhook" or "DashboardList"."""
    if re.fullmatch("(?:[A-Z][a-z]{3,14}){2,}", piece):
        return all(_VOWEL.search(word) for word in words(piece))
    if not re.fullmatch("[a-z]{5,12}", piece):
        return False
    return bool(_VOWEL.search(piece)) and len(_ODD_PAIR.findall(piece)) <= 1


def _is_word(run: str) -> bool:
    if not run.isascii():
        return True
    if len(run) < 3 or not _VOWEL.search(run):
        return False
    return len(_ODD_PAIR.findall(run)) <= len(run) // 11  # words run together make odd pairs
