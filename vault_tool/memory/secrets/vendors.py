"""Finds the credentials that can be known by their own shape, most of them by a prefix."""

import re
from collections.abc import Iterator

from vault_tool.memory.secrets.placeholders import is_example
from vault_tool.memory.secrets.secret import Secret, secret_at
from vault_tool.memory.secrets.words import is_random

_SHORTEST = 20
# Long words are mostly paths and names, which have no stretch of this kind.
_KEY_LIKE = re.compile(r"[0-9][A-Za-z]*[0-9]|[A-Z][a-z]?[A-Z0-9]|[0-9][A-Za-z]|[a-z]{20}")
_HEX = "[0-9a-f]"
_ALNUM = "[A-Za-z0-9]"
_URL64 = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=_-]"
_DOTTED = rf"{_URL64}{{20,}}(?:\.{_URL64}{{2,}})*"

# Each row has the kind of secret, its prefixes, and a pattern for the rest. Lengths have no upper
# limit, because vendors lengthen their keys. Where two rows match, the first gives the kind.
_PREFIXED = (
    ("1Password token", "ops_", f"eyJ{_BASE64}{{40,}}"),
    ("Adobe secret", "p8e-", f"{_URL64}{{32,}}"),
    ("age key", "AGE-SECRET-KEY-1", "[A-Z0-9]{50,}"),
    ("Airtable token", "pat", rf"{_ALNUM}{{14}}\.{_HEX}{{64}}"),
    ("Alibaba access key", "LTAI", f"{_ALNUM}{{16,}}"),
    ("Anthropic key", "sk-ant-", f"{_URL64}{{20,}}"),
    ("Artifactory key", "AKCp cmVmdGtu", f"{_ALNUM}{{50,}}"),
    ("Atlassian token", "ATATT ATCTT ATBB", f"{_BASE64}{{28,}}"),
    ("AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("AWS Bedrock key", "ABSK", f"{_BASE64}{{60,}}"),
    ("Brevo key", "xkeysib- xsmtpsib-", f"{_URL64}{{40,}}"),
    ("Buildkite token", "bkua_ bkct_", f"{_ALNUM}{{36,}}"),
    ("Cerebras key", "csk-", f"{_ALNUM}{{40,}}"),
    ("CircleCI token", "CCIPAT_ CCIPRJ_", f"{_URL64}{{40,}}"),
    ("Clojars token", "CLOJARS_", f"{_ALNUM}{{50,}}"),
    ("crates.io token", "cio", f"{_ALNUM}{{32}}(?!{_ALNUM})"),
    ("Databricks token", "dapi", rf"{_HEX}{{32,}}(?:-\d)?"),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", f"{_ALNUM}{{40,}}"),
    ("Docker token", "dckr_pat_ dckr_oat_", f"{_URL64}{{20,}}"),
    ("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct.", rf"(?:[\w-]{{1,35}}\.)?{_ALNUM}{{36,}}"),
    ("Dropbox token", "sl.", rf"(?:u\.)?{_URL64}{{100,}}"),
    ("Duffel token", "duffel_live_ duffel_test_", f"{_URL64}{{40,}}"),
    ("Dynatrace token", "dt0c01.", _DOTTED),
    ("Facebook token", "EAA", f"(?<!AAAAEAA)(?!AAA){_ALNUM}{{80,}}"),
    ("Figma token", "figd_", f"{_URL64}{{30,}}"),
    ("Fireworks key", "fw_", f"{_ALNUM}{{24,}}"),
    ("Fly.io token", "fo1_ fm1r_ fm2_", f"{_BASE64}{{40,}}"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", f"{_ALNUM}{{30,}}"),
    ("GitHub token", "github_pat_", "[A-Za-z0-9_]{22,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- glagent- GR1348941", _DOTTED),
    ("Google key", "AIza", f"{_URL64}{{35,}}"),
    ("Google OAuth secret", "GOCSPX-", f"{_URL64}{{24,}}"),
    ("Google OAuth token", "ya29. 1//0", rf"(?:c\.)?{_URL64}{{30,}}"),
    ("Grafana token", "glsa_ glc_ eyJrIjoi", f"{_BASE64}{{32,}}"),
    ("Groq key", "gsk_", f"{_ALNUM}{{40,}}"),
    ("HashiCorp Vault token", "hvs. hvb. hvr.", f"{_URL64}{{24,}}"),
    ("HashiCorp Vault token", "s.", f"(?<![\\w.]s\\.){_ALNUM}{{24}}(?![\\w(])"),
    ("Heroku key", "HRKU-", f"{_URL64}{{36,}}"),
    ("HubSpot token", "pat-na1- pat-na2- pat-eu1-", f"{_URL64}{{36,}}"),
    ("Hugging Face token", "hf_ api_org_", f"{_ALNUM}{{30,}}"),
    ("LangSmith key", "lsv2_pt_ lsv2_sk_", f"{_URL64}{{32,}}"),
    ("Linear key", "lin_api_ lin_oauth_", f"{_ALNUM}{{32,}}"),
    ("Mailgun key", "key-", f"(?<![_-]key-){_ALNUM}{{32}}(?!{_ALNUM})"),
    ("Mapbox token", "sk.", f"eyJ{_DOTTED}"),
    ("Neon key", "napi_ npg_", f"{_ALNUM}{{12,}}"),
    ("Netlify token", "nfp_ nfc_ nfo_", f"{_ALNUM}{{32,}}"),
    ("New Relic key", "NRAK- NRII- NRAA-", f"{_URL64}{{27,}}"),
    ("Notion token", "ntn_ secret_", f"{_ALNUM}{{40,}}"),
    ("npm token", "npm_", f"{_ALNUM}{{36,}}"),
    ("NuGet key", "oy2", "[a-z0-9]{43}"),
    ("NVIDIA key", "nvapi-", f"{_URL64}{{40,}}"),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin- sk-or-v1- sk-lf-", f"{_URL64}{{20,}}"),
    ("OpenAI key", "sk-", f"{_ALNUM}{{32,}}"),
    ("OpenShift token", "sha256~", f"{_URL64}{{40,}}"),
    ("Perplexity key", "pplx-", f"{_ALNUM}{{40,}}"),
    ("Pinecone key", "pcsk_", f"{_URL64}{{40,}}"),
    ("PlanetScale token", "pscale_tkn_ pscale_pw_ pscale_oauth_", _DOTTED),
    ("PostHog key", "phx_", f"{_ALNUM}{{36,}}"),
    ("Postman key", "PMAK-", f"{_URL64}{{40,}}"),
    ("Prefect key", "pnu_ pnb_", f"{_ALNUM}{{36,}}"),
    ("Pulumi token", "pul-", f"{_HEX}{{40,}}"),
    ("PyPI token", "pypi-Ag", f"{_URL64}{{50,}}"),
    ("Render key", "rnd_", f"{_ALNUM}{{24,}}"),
    ("Replicate token", "r8_", f"{_ALNUM}{{32,}}"),
    ("Resend key", "re_", f"{_ALNUM}{{8}}_{_ALNUM}{{20,}}"),
    ("RubyGems key", "rubygems_", f"{_HEX}{{40,}}"),
    ("SendGrid key", "SG.", rf"{_URL64}{{16,40}}\.{_URL64}{{20,}}"),
    ("Sentry token", "sntrys_ sntryu_", f"{_BASE64}{{40,}}"),
    ("Shippo token", "shippo_live_ shippo_test_", f"{_HEX}{{40,}}"),
    ("Shopify token", "shpat_ shpca_ shppa_ shpss_", f"{_ALNUM}{{32,}}"),
    ("Slack token", "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-", "[A-Za-z0-9-]{15,}"),
    ("Sonar token", "squ_ sqp_ sqa_", f"{_HEX}{{40,}}"),
    ("Sourcegraph token", "sgp_", f"{_URL64}{{40,}}"),
    ("Square token", "sq0atp- sq0csp-", f"{_URL64}{{22,}}"),
    ("Square token", "EAAA", f"(?!AA){_URL64}{{60}}(?!{_BASE64})"),
    ("Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_", f"{_ALNUM}{{20,}}"),
    ("Supabase key", "sbp_ sb_secret_", f"{_URL64}{{24,}}"),
    ("Tailscale key", "tskey-", f"{_URL64}{{24,}}"),
    ("Tavily key", "tvly-", f"{_URL64}{{28,}}"),
    ("Tencent access key", "AKID", f"{_ALNUM}{{32,}}"),
    ("Twilio key", "SK", f"{_HEX}{{32}}(?!{_ALNUM})"),
    ("Typeform token", "tfp_", f"{_URL64}{{40,}}"),
    ("Vercel token", "vcp_ vck_ vercel_blob_rw_", f"{_URL64}{{24,}}"),
    ("webhook secret", "whsec_", f"{_BASE64}{{24,}}"),
    ("xAI key", "xai-", f"{_ALNUM}{{40,}}"),
    ("Yandex key", "AQVN y0_", f"{_URL64}{{35,}}"),
    ("private key", "LS0tLS1CRUdJTiB", f"(?:QUklWQVRF|SU0EgUFJJ|PUEVOU1NI|FQyBQUklW){_BASE64}+"),
)
# Each row has the kind of secret, some hints, and a pattern whose first group is the secret.
_OTHER_SHAPES = (
    ("JSON web token", ("eyJ",), r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,})"),
    ("Azure client secret", ("Q~",), r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),
    ("AWS secret key", ("AKIA",), r"AKIA\w{16}.{1,40}?(?<![\w+/])([A-Za-z0-9+/]{40})(?![\w+/])"),
    ("Mailchimp key", ("-us",), r"\b([0-9a-f]{32}-us\d\d?)\b"),
    ("Telegram token", (":A",), r"(?<!\d)(\d{8,11}:A[\w-]{32,})"),
    ("Terraform token", (".atlasv1.",), r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),
    ("Discord token", (".",), r"(?<![\w.-])([MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,})"),
    (
        "Slack webhook",
        ("hooks.slack",),
        r"hooks\.slack\.com/(?:services|workflows|triggers)/(T\w+/(?:\w+/){1,2}\w{20,})",
    ),
    ("Discord webhook", ("discord",), r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})"),
    ("Teams webhook", ("/IncomingWebhook/",), r"/IncomingWebhook/(\w{32}(?:/[\w-]{30,}){0,2})"),
    ("Zapier webhook", ("hooks.zapier",), r"hooks\.zapier\.com/hooks/catch/(\d+/\w{6,})"),
    ("webhook", ("hook",), r"hooks?/(?:v\d/hook/)?((?=[a-z0-9]{0,30}[A-Z])[A-Za-z0-9]{24,})"),
    # A vendor that is not listed, whose prefix says that the key is secret: acme_sk_...
    (
        "API key",
        ("sk_", "pat_", "key_", "api_", "token_", "secret_", "live_"),
        r"(?<![\w-])(?!pk_|pub|cs_|sb_pub)((?:[a-z0-9]{1,12}_){0,2}"
        r"(?:sk|pat|key|api|token|secret|live)_(?:[a-z]{2,8}_)?"
        r"(?=[a-z0-9]{0,30}[A-Z]|(?<=sk_))[A-Za-z0-9]{24,}[\w-]*)",
    ),
)
_PRIVATE_KEY = r"""(?x)
    -----BEGIN[A-Z ]{1,30}PRIVATE\ KEY[A-Z ]{0,10}-----
    (?:                                             # a whole key, however it is quoted or wrapped
        (?=(?:[^-]|-(?!----)){0,300}?[A-Za-z0-9+/]{16})
        (?:[^-]|-(?!----)){16,20000}+ -----END[A-Z ]{1,50}-----
      | (?:\s{1,20}[A-Z][\w-]{3,12}:\ .{1,80}){0,4}  # or its start: headers, and lines of base64
        (?:(?:[\s>]|\\[nr]){0,20}[A-Za-z0-9+/=]{16,})+
    )
"""
_PUTTY_KEY = r"Private-Lines: \d+\s+([A-Za-z0-9+/=]{16,}(?:\s+[A-Za-z0-9+/=]{16,})*)"
_ROWS = [(kind, prefix, rest) for kind, prefixes, rest in _PREFIXED for prefix in prefixes.split()]


def find(text: str) -> Iterator[Secret]:
    """Yield the credentials of known shapes. Most text has no word that is worth a pattern."""
    long_words = [word for word in text.split() if len(word) >= _SHORTEST]
    candidates = " ".join(filter(_could_hold_a_key, long_words))
    if candidates:
        yield from _prefixed(text, candidates)
        yield from _other_shapes(text, candidates)


def find_private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" in text:
        for match in re.finditer(_PRIVATE_KEY, text):
            if _has_key_material(match[0]):
                yield secret_at("private key", text, *match.span())
    if "Private-Lines" in text:
        for match in re.finditer(_PUTTY_KEY, text):
            yield secret_at("private key", text, *match.span(1))


def _could_hold_a_key(word: str) -> bool:
    return bool(_KEY_LIKE.search(word))


def _prefixed(text: str, candidates: str) -> Iterator[Secret]:
    for kind, prefix, rest in _ROWS:
        if prefix in candidates:
            escaped = re.escape(prefix)
            pattern = re.compile(f"{escaped}{_starts_a_word(escaped)}({rest})")
            for match in pattern.finditer(text):
                if _is_real(match[1]):
                    yield secret_at(kind, text, *match.span())


def _starts_a_word(prefix: str) -> str:
    """Return a look back from the end of a prefix. A pattern that starts with text is quicker.

    An escaped line break or equals sign may come before the prefix, but no other letter or digit.
    """
    return rf"(?:(?<![A-Za-z0-9]{prefix})|(?<=\\[nt]{prefix})|(?<=%3D{prefix}))"


def _other_shapes(text: str, candidates: str) -> Iterator[Secret]:
    for kind, hints, pattern in _OTHER_SHAPES:
        if any(hint in candidates for hint in hints) and re.search(pattern, candidates):
            for match in re.finditer(pattern, text):
                if _is_real(match[1]):
                    yield secret_at(kind, text, *match.span(1))


def _is_real(body: str) -> bool:
    """Whether what follows a prefix is a key, and not a name or an example."""
    if body.isdigit():
        return len(set(body)) > 2
    is_example_key = is_example(body[:40]) or "EXAMPLE" in body
    if is_example_key:
        return False
    if re.fullmatch("[A-Z0-9]{16}", body):  # so short a key can look like words by chance
        return True
    return is_random(body[:200], share=0.3)


def _has_key_material(block: str) -> bool:
    lines = re.findall(r"[A-Za-z0-9+/]{16,}", block)
    return any(len(set(line)) > 2 for line in lines)
