"""The places for a credential in a command, a call or a well-known file."""

from vault_tool.memory.secrets.places import Place
from vault_tool.memory.secrets.values import is_key, is_long_key, is_strong_password

# One argument of a command, with or without quotes.
_ARGUMENT = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|([^\s'"`-][^\s`]{0,199}(?<![.,;"'])))"""
# Other arguments of the same command.
_OTHERS = r"(?:[ ]++[^\s`|;&]{1,200}+){0,12}?[ ]++"
_LOGIN = (
    r"""(?:'[^\s:']{0,100}:([^'\n]{1,200})'|"[^\s:"]{0,100}:([^"\n]{1,200})"|[^\s:]{0,100}:"""
    f"{_ARGUMENT})"
)


def _option(programs: str, option: str) -> Place:
    """Return the place after an option of these programs. The option is a pattern."""
    names = "|".join(programs.split())
    return Place(programs, rf"\b(?:{names}){_OTHERS}{option}{_ARGUMENT}")


PLACES = (
    _option("mysql mysqldump mysqladmin mysqlsh mariadb 7z 7za rar unrar", "-p"),
    _option("mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh twine", "-p[ ]+"),
    _option("sqlcmd bcp ipmitool zip unzip", "-P[ ]*"),
    _option("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami", "-w[ ]+"),
    _option("smbclient", r"-U[ ]?[^\s%]{1,50}%"),
    _option("lftp", r"-u[ ][^\s,]{1,50},"),
    _option("keygen", "-[NP][ ]"),
    _option("xfreerdp", "/p:"),
    _option("openssl", "(?:-k[ ]|-pass(?:in|out|word)?[ ]pass:)"),
    Place("sshpass", rf"\bsshpass[ ]+-p[ ]*{_ARGUMENT}"),
    Place("redis valkey", rf"\b(?:redis|valkey)-cli{_OTHERS}-a[ ]+{_ARGUMENT}"),
    Place("mosquitto", rf"\bmosquitto_[ps]ub{_OTHERS}-P[ ]{_ARGUMENT}"),
    Place(
        "login cypher keychain",
        rf"""\b(?:(?:docker|podman|az|oc|cf|registry)[ ]login|cypher-shell|unlock-keychain)
        {_OTHERS}-p[ ]+{_ARGUMENT}""",
    ),
    Place(
        "curl http https",
        rf"""\b(?:curl|https?){_OTHERS}
        (?:-[a-zA-Z]{{0,4}}[uUa]|--(?:proxy-)?user|--auth)[ =]?{_LOGIN}""",
    ),
    Place("curl", r"""[ ](?:-u|--user)[ ]["']?([\w-]{20,200}):""", is_long_key, "API key"),
    Place("login", r"\bvault[ ]login[ ]([\w.-]{20,})", is_key, "API key"),
    Place("htpasswd", rf"htpasswd[ ]-\w{{0,3}}b\w{{0,3}}(?:[ ]\S{{1,100}}){{1,2}}[ ]{_ARGUMENT}"),
    Place("securestring", rf"ConvertTo-SecureString[ ](?:-String[ ])?{_ARGUMENT}"),
    Place("net", rf"/user:\S{{1,50}}[ ](?!/){_ARGUMENT}"),
    Place(
        "net rabbitmqctl",
        rf"\b(?:net[ ]user|add_user)[ ]\S{{1,50}}[ ]{_ARGUMENT}",
        is_strong_password,
    ),
    Place("chpasswd", r"""\becho[ ]["']?\w{1,50}:([^\s"']{1,100})["']?[ ]?\|"""),
    Place(
        "echo",
        rf"\becho[ ](?:-n[ ])?{_ARGUMENT}[ ]?\|[ ]?(?:sudo[ ]-S|[^|]{{0,200}}--password-stdin)",
    ),
    Place(  # SQL
        "identified",
        r"""(?i:\bidentified[ ](?:with[ ]\w{1,50}[ ])?by)[ ]
        (?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|(?<=BY[ ])(\w{6,100});)""",
    ),
    Place(  # smtp.login("bob", "VALUE")
        "auth httpbasicauth basicauth authenticate login networkcredential getconnection",
        r"""(?:[Aa]uth=?|authenticate|login|Credential|getConnection)\((?:[^,()\n]{1,100},[ ]?)?
        ["'][^"'\n]{1,100}["'],[ ]?["']([^"'\n]{1,200})["']\)""",
    ),
    Place("requirepass", rf"(?:^[ ]*|--)requirepass[ ]+{_ARGUMENT}"),
    Place(  # the settings of a router
        "secret snmp",
        rf"\b(?:enable[ ]secret|secret[ ]0|snmp-server[ ]community)[ ]{_ARGUMENT}",
        is_strong_password,
    ),
    Place(  # .netrc, with an entry on several lines or on one
        "password",
        rf"""(?: ^[ \t]+password[ ](?=\S+[ \r]*$)
          | \b(?:machine[ ]\S{{1,100}}|default)[ ]+login[ ]\S{{1,100}}[ ]+password[ ]+
        ){_ARGUMENT}""",
    ),
    Place(  # .pgpass: host:port:database:user:VALUE
        "5432 5433 5434 5439 6432 6543 :*:",
        r"""(?:^|[\s`"'])(?!arn:)(?:[\w.-]{1,100}|\*):(?:[56][45][34]\d|\*)
        :[\w*-]{1,64}:[\w.@*-]{1,64}:([^\s`"']{1,200})""",
    ),
    Place("dockerconfigjson", r"""dockerconfigjson"?:[ ]"?([\w+/=]{20,})""", is_key, "API key"),
)
