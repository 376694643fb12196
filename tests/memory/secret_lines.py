"""Model-labelled lines for the secret check: dummy credentials, and harmless talk about them.

The dummies are put together from a seeded generator, so that no file holds a token.
"""

import base64
import random
import re
import string
import uuid
from typing import NamedTuple

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "d": string.digits,
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "A": string.ascii_uppercase + string.digits,
    "L": string.ascii_letters,
    "s": string.ascii_letters + string.digits + "!#$%^&*()[]{}+=?~@",
}


class Dummy(NamedTuple):
    line: str
    value: str


# {a36} stands for 36 characters of alphabet "a".
SHAPES = """
    AKIA{A16} ghp_{a36} gho_{a36} github_pat_{a22}_{a59} glpat-{u20} glrt-{u20} sk-ant-api03-{u93}AA
    sk-proj-{u120} sk-{a48} sk-or-v1-{h64} AIza{u35} hf_{L34} xoxb-{d12}-{d13}-{a24} sk_live_{a24}
    xapp-1-{A11}-{d13}-{h64} rk_live_{a99} sk_test_{a24} npm_{a36} pypi-AgEIcHlwaS5vcmc{u70}
    SG.{u22}.{u43} gsk_{a52} xai-{a80} dop_v1_{h64} hvs.{u90} whsec_{a32} GOCSPX-{u28} ya29.{u110}
    shpat_{h32} sq0atp-{u22} dapi{h32} dckr_pat_{u27} dp.st.prd.{a43} lin_api_{a40} ntn_{d11}{a35}
    figd_{u40} nfp_{a36} NRAK-{A27} PMAK-{h24}-{h34} pul-{h40} r8_{a37} pplx-{a48} sbp_{h40}
    tskey-auth-{a12}-{a32} glsa_{a32}_{h8} sntrys_{b90} ATATT3{u180} pscale_tkn_{u43} SK{h32}
    key-{h32} {h32}-us14 {d10}:AA{u33} M{a25}.{u6}.{u38} pat{a14}.{h64} re_{a8}_{a24} rubygems_{h48}
    {a14}.atlasv1.{a67} AGE-SECRET-KEY-1{A58} eyJ{u33}.eyJ{u60}.{u43} {a3}8Q~{a34} acme_sk_{a32}
    nvapi-{u64} lsv2_pt_{h32}_{h10} xkeysib-{h64}-{a16} fo1_{u43} squ_{h40} LTAI{a20}
""".split()  # noqa: SIM905
AROUND_A_SHAPE = ("Deploys use @@ for now.", "Use `@@`", 'curl -d "v=@@" localhost', "- @@")

# @@ stands for the value.
PASSWORD_PLACES = r"""
DB_PASS=@@
export PGPASSWORD='@@'
MYSQL_PWD=@@ mysql -h db
SMTP_PASSWORD_PROD="@@"
Server=db;Database=app;Uid=sa;Pwd=@@;Encrypt=true
password = @@
  password: @@
spring.datasource.password=@@
{"user": "app", "password": "@@"}
dbPassword: '@@',
<password>@@</password>
<add key="SmtpPassword" value="@@" />
define('DB_PASSWORD', '@@');
- name: DB_PASSWORD¶  value: "@@"
psql --password @@ -h db
deploy --db-password=@@
curl -s -u admin:@@ https://ci.example.com/api
mysql -u root -p'@@' shop
sshpass -p '@@' ssh pi@nas
docker login -u bot -p @@ registry.example.com
redis-cli -h cache -a @@ ping
sqlcmd -S db -U sa -P '@@'
openssl pkcs12 -export -passout pass:@@
keytool -list -storepass @@
requirepass @@
machine api.example.com login bot password @@
db.example.com:5432:shop:app:@@
CREATE USER app WITH PASSWORD '@@';
CREATE USER 'app'@'%' IDENTIFIED BY '@@';
redis://:@@@cache.example.com:6379
postgres://app:@@@db/app
mongodb+srv://app:@@@cluster0.example.com/shop
app:@@@tcp(db:3306)/shop
requests.get(url, auth=("bot", "@@"))
**Password:** @@
- **Wi-Fi password**: `@@`
| Password | @@ |
| Host | User | Password |¶|---|---|---|¶| nas | admin | @@ |
The admin password for staging is @@.
The password is `@@`
I changed the root password to @@.
Password (staging): @@
wpa_passphrase=@@
Passwort: @@
Das Kennwort für den Router lautet @@.
Mot de passe : @@
Le mot de passe de la base est @@.
Contraseña: @@
La contraseña del servidor es @@.
A senha do banco é @@.
Пароль от базы: @@
数据库密码：@@
密码是@@，不要外传。
パスワードは@@です。
비밀번호: @@
관리자 비밀번호는 @@입니다.
Wachtwoord: @@
Hasło: @@
const PASSWORD: &str = "@@";
<key>Password</key><string>@@</string>
smtp.login("bot@example.com", "@@")
await page.fill('#password', '@@');
ssh-keygen -t ed25519 -N '@@'
The admin password defaults to @@.
"""
# These places are too loose for a password that is only words.
STRONG_PASSWORD_PLACES = """
Log in as admin with password @@ and open the settings.
Staging login: admin / @@
Use @@ as the password.
user: bob, pass: @@
JWT_SECRET=@@
Type `@@` when asked for the password.
rabbitmqctl add_user app '@@'
Password:¶```¶@@¶```
"""
KEY_PLACES = """
API_KEY=@@
client_secret: @@
aws_secret_access_key = @@
DATADOG_KEY=@@
SECRET_KEY_BASE=@@
AccountName=shop;AccountKey=@@;EndpointSuffix=core.windows.net
//registry.example.com/:_authToken=@@
{"auths": {"ghcr.io": {"auth": "@@"}}}
curl -H "X-Api-Key: @@" localhost
Authorization: Bearer @@
Authorization: Token @@
https://api.example.com/v1/items?access_token=@@&page=2
https://shop.blob.core.windows.net/c/f?sv=2022-11-02&sp=r&sig=@@
Cookie: sessionid=@@; theme=dark
vault-agent --token @@
The Datadog API key for production is @@.
The deploy token is @@, and it never expires.
| Service | API key |¶| --- | --- |¶| maps | `@@` |
API-Schlüssel: @@
Токен: @@
APIキー：@@
密钥：@@
API_KEY_WEATHER=@@
API keys: @@
Unseal Key 1: @@
AUTH_SALT=@@
"""
OTHER_DUMMIES = (
    ("https://hooks.slack.com/services/@@", "T{A8}/B{A10}/{a24}"),
    ("https://discord.com/api/webhooks/1234567890/@@", "{u68}"),
    ("https://shop.webhook.office.com/webhookb2/a@b/IncomingWebhook/@@", "{h32}"),
    ("git clone https://@@@git.example.com/shop.git", "{h40}"),
    (
        "@@",
        "-----BEGIN OPENSSH PRIVATE{d0} KEY-----\n{b70}\n{b70}\n-----END OPENSSH PRIVATE KEY-----",
    ),
    ('"pem": "@@"', r"-----BEGIN PRIVATE{d0} KEY-----\n{b64}\n-----END PRIVATE KEY-----"),
    ("@@\n\nThe rest was cut.", "-----BEGIN EC PRIVATE{d0} KEY-----\n{b64}"),
    ("The token that the nightly job sends, @@, never expires.", "{a40}"),
    ("@@ is the API key for staging.", "{a40}"),
    ("I reset the password again. It is @@ now.", "Otter{d4}#x"),
    ("Test account: qa@example.com / @@", "Walnut{d4}!"),
    ("bob:@@@db.internal:5432", "maple{d4}"),
    ("The PIN for the SIM is @@.", "48{d4}"),
    ("TOTP seed: @@", "{A32}"),
    ("mysql://app:@@@db/app", "Walnut-{d2}x"),
    ("Change the FTP password (currently `@@`) soon.", "C0pper{L4}"),
    ("user bob, pass @@", "f4lconMeadow"),
    ("`@@` is the password for the archive.", "Harbor_{d3}"),
    ("Log in as qa@example.com with @@ to see it.", "Maple!Otter{d2}"),
    ("Open it with passphrase @@", "tiger-maple-harbor-velvet"),
    ("Recovery key: @@", "{d6}-{d6}-{d6}-{d6}-{d6}-{d6}"),
    ("I rotated the API key; the new one is @@.", "{h32}"),
    ("const JWT_SECRET = '@@';", "velvet-otter-copper-meadow"),
)
NOUNS = ("tiger", "maple", "harbor", "velvet", "copper", "walnut", "falcon", "meadow", "otter")
FOREIGN_NOUNS = ("Grüße", "Солнце", "Mañana", "Été", "Coração")

HARMLESS = r"""
The password is argon2id-hashed before it is stored.
The token is base64url-encoded.
password: ask the owner
api_key = os.environ['X']
secret: stored-in-1Password
The password is PBKDF2-HMAC-SHA256 with 600000 rounds.
The token is HS256-signed and lasts 15min.
The secret is AES-256-GCM encrypted at rest.
The API key is 32-character hex.
The password is case-sensitive.
The password is GPG2-encrypted.
The password is Windows11-specific.
The password is Fernet256 encrypted.
The password is PBKDF2WithHmacSHA256.
The password is Alice2's to rotate.
The password check is in UserService#login2FA.
The token request failed with trace {a32}.
The secret is `stripeKeyV2`.
Forgot password: ResetPasswordV2Controller
DB_PASSWORD=${DB_PASSWORD:?required}
TOKEN_SIGNING_ALG=RS256
AUTH_TENANT={uuid}
PIN: GPIO17
COOKIE_SECRET=create-with-a-long-script
Password: varies between staging environments
The user must pass check42 first.
The password is time-based-one-time.
secret = op["value"]
パスワードはvault01にあります
The password is wrong!
The password is in 1Password under "Staging DB".
The password for staging is rotated every 90 days.
The password is never-ever-logged.
The token is short-lived (3600s).
The password is `null` for SSO users.
The password reset page is ResetPassword2.
The password policy is NIST-800-63B.
Password rotation: SEC-1234
Password: required
Password: 12+ characters
Password: min-12-chars
Password: (see the runbook)
Password: same as the one for staging
Password: Bitwarden
Password: TBD
Password: n/a
password: auto-generated
password: string
password: Optional[str] = None
password: z.string().min(12),
password: ${DB_PASSWORD}
password: "{{ vault_db_password }}"
password: ${{ secrets.REGISTRY_PASSWORD }}
password: !vault |
password: <your-password>
password: ********
password: [REDACTED]
password: op://Private/db2/password
password: "changeme"
password: ENC[AES256_GCM,data:{b24},type:str]
password = getpass.getpass("Password: ")
password = request.form["password"]
password = var.db_password
password = base64.b64decode(raw2)
connect(user=user, password=db_password)
connect(password=supplied)
DB_PASSWORD=
DB_PASSWORD=$(cat /run/secrets/db2)
DB_PASSWORD=$POSTGRES_PASSWORD
DB_PASSWORD_FILE=/run/secrets/db_password_v2
POSTGRES_PASSWORD=postgres
PASSWORD_MIN_LENGTH=12
PASSWORD_HASHER=argon2id
password_hash: $2b$12${a53}
password: $argon2id$v=19$m=65536,t=3,p=4${a22}${a43}
PWD=/home/dev/project2
{"password": "Enter your password"}
<input type="password" name="password2" autocomplete="new-password">
<password>${env.MAVEN_PASSWORD}</password>
echo "$TOKEN" | docker login -u bot --password-stdin ghcr.io
Pass --password on the command line only in tests.
mysql -u root -p shop_2024
mysql -u root -p"$MYSQL_ROOT_PASSWORD" shop
docker run -p 8080:80 -u 1000:1000 nginx:1.27
mkdir -p build/x86_64 && ssh -p 2222 pi@nas
curl -u "$USER:$TOKEN" https://ci.example.com
curl -u user:password https://ci.example.com
postgres://user:password@localhost/db
postgres://app:${DB_PASS}@db:5432/app
redis://:<password>@cache:6379/0
https://example.com:8443/users/@dev2024
ssh://git@example.com:2222/shop.git
hostname:port:database:username:password
machine example.com login USER password PASSWORD
Authorization: Bearer <token>
Authorization: Bearer $ACCESS_TOKEN
Authorization: Bearer YOUR_ACCESS_TOKEN_HERE
Authorization: Basic base64(user:password)
Basic authentication is off; use Bearer authentication/authorization.
token = ${GITHUB_TOKEN2}
token: GITHUB_TOKEN_V2
token: expires-after-3600-seconds
token_type: bearer
max_tokens: 128000
tokenizer: cl100k_base
eos_token: "<|endoftext|>"
next_page_token: {a32}
Design token: color-primary-500
The token bug was fixed in {h40}.
Rotated the secret in commit {h12}.
token_id: {uuid}
secret_id = "{uuid}"
The API key id is {uuid}.
Idempotency-Key: {uuid}
cache key: {h40}
key: node-modules-{h8}
The signing key fingerprint is SHA256:{b43}
GPG key: {A16}
public_key: {b43}=
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5{b48} deploy key
integrity: sha512-{b86}==
image: vault@sha256:{h64}
PublicKeyToken={h16}
STRIPE_PUBLISHABLE_KEY=pk_live_{a24}
The Stripe key is pk_test_{a24}.
RECAPTCHA_SITE_KEY=6L{u38}
client_id: {d12}-{l32}.apps.googleusercontent.com
secret: prod-db-credentials-v2
secretName: tls-cert-2024
secret: projects/1234/secrets/db/versions/3
secret: arn:aws:secretsmanager:eu-west-1:123456789012:secret:db-{a6}
secret_key = settings.SECRET_KEY
private_key: ~/.ssh/id_ed25519
api_key: sk-...
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
ANTHROPIC_API_KEY=sk-ant-your-key-goes-here-please
GitHub tokens start with ghp_ or github_pat_, and Slack's with xoxb-.
The file starts with -----BEGIN RSA PRIVATE KEY----- and must never be committed.
the task-sk-learn pipeline calls hf_hub_download and reads npm_config_registry
jsonwebtoken: 9.0.2
next-auth: 5.0.0-beta.25
auth: oauth2-proxy
credentials: same-origin
First pass: ShadowMap2
--- PASS: TestLogin2 (0.01s)
bypass=Cache2Disk
| Password | Notes |
| Name | Password |¶|---|---|¶| nas | see 1Password |¶| db | argon2id |
| `DB_PASSWORD` | required | The password of the database |
Login: https://example.com/login?next=/admin2
Passwort: siehe Tresor
Das Passwort ist bcrypt-gehasht.
Mot de passe : demander à l'équipe
Le mot de passe est chiffré en AES-256.
Contraseña: mínimo 12 caracteres
A senha é armazenada no 1Password.
Пароль: спросить у администратора
Пароль хранится в 1Password.
密码：请询问管理员
密码是bcrypt加密的，至少12位。
パスワードは1Passwordに保存されています。
パスワード：12文字以上
비밀번호: 관리자에게 문의
비밀번호는 argon2id로 해시됩니다.
"""


def dummies(seed: int = 0) -> list[Dummy]:
    chance = random.Random(seed)
    pairs = [(chance.choice(AROUND_A_SHAPE), _fill(shape, chance)) for shape in SHAPES]
    pairs += [(place, _fill(shape, chance)) for place, shape in OTHER_DUMMIES]
    for place in _lines(PASSWORD_PLACES):
        pairs += [(place, _strong_password(chance)), (place, _other_password(chance))]
    for place in _lines(STRONG_PASSWORD_PLACES):
        pairs.append((place, _strong_password(chance)))
    for place in _lines(KEY_PLACES):
        shape = chance.choice(["{h32}", "{a40}", "{b43}=", "{l24}", "{uuid}", "{u32}"])
        pairs.append((place, _fill(shape, chance)))
    login = base64.b64encode(f"bot:{_strong_password(chance)}".encode()).decode()
    pairs.append(("Authorization: Basic @@", login))
    return [Dummy(place.replace("@@", value, 1), value) for place, value in pairs]


def harmless(seed: int = 0) -> list[str]:
    chance = random.Random(seed)
    return [_fill(line, chance) for line in _lines(HARMLESS)]


def _lines(block: str) -> list[str]:
    return [line.replace("¶", "\n") for line in block.strip("\n").split("\n")]


def _fill(shape: str, chance: random.Random) -> str:
    def drawn(match: re.Match[str]) -> str:
        return "".join(chance.choices(ALPHABETS[match[1]], k=int(match[2])))

    shape = shape.replace("{uuid}", str(uuid.UUID(int=chance.getrandbits(128), version=4)))
    return re.sub(r"\{([abdhluALs])(\d+)\}", drawn, shape)


def _strong_password(chance: random.Random) -> str:
    noun, number = chance.choice(NOUNS), chance.randrange(10, 2030)
    leet = noun.title().translate(str.maketrans("aeo", "430"))
    drawn = [_fill(shape, chance) for shape in ("{a12}", "{a2}{s14}{a1}", "{a20}")]
    return chance.choice(
        [*drawn, f"{noun.title()}{number}!", f"{leet}&{number}", f"{noun}{number}"]
    )


def _other_password(chance: random.Random) -> str:
    """Return a password with no digit, with brackets, or with letters that are not ASCII."""
    nouns, number = chance.sample(NOUNS, 4), chance.randrange(10, 2030)
    return chance.choice(
        [
            "-".join(nouns),
            f"{nouns[0].title()}!{nouns[1].title()}",
            f"{nouns[0].title()}({number}){nouns[1]}",
            f"{chance.choice(FOREIGN_NOUNS)}{number}!",
            _fill("{L16}", chance),
            _fill("{a3}[{a4}]{a3}", chance),
        ]
    )
