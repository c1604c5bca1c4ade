import pytest
from hypothesis import given
from hypothesis import strategies as st

from model_switcher.judges.masking import mask

# Put together here so that no scanner takes this file for a leak.
SECRETS = [
    ("my key is {} ok", "sk-" + "ant-api03-" + "abcdefghijklmnopqrstuv"),
    ("{}", "ghp" + "_" + "a" * 36),
    ("id {}.", "AKIA" + "IOSFODNN7EXAMPLE"),
    ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG"),
    ('{{"password": "{}"}}', "correct horse"),
    ("DB_PASS: {}", "swordfish"),
    ("the password is {} now", "hunter2"),
    ("postgres://app:{}@db/prod", "p@ssw0rd"),
    ("curl -H 'Authorization: Basic {}'", "dXNlcjpwdw=="),
    ("send Bearer {} please", "abc.def-12345"),
    ("curl -u admin:{} host", "letmein"),
    ("tool --api-key {} run", "plainword"),
    ("jwt {}", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.sig"),
    ("-----BEGIN RSA " + "PRIVATE KEY-----\n{}\n", "MIIEow"),
    ("use {} for it", "9f86d081884c7d659a2feaa0c55ad015"),
]


@pytest.mark.parametrize(("around", "secret"), SECRETS)
def test_a_secret_is_masked(around, secret):
    masked = mask(around.format(secret))
    assert "[masked]" in masked
    assert secret[-5:] not in masked


@pytest.mark.parametrize(
    "text",
    [
        "the token is expired, fix the password reset flow",
        "rename AbstractSingletonProxyFactoryBean in src/main/java/com/example/http2_client_v3.java",
        "use bearer authentication for https://example.com:8080/api",
        "認証トークンを更新して",
    ],
)
def test_ordinary_text_is_kept(text):
    assert mask(text) == text


@given(st.text(max_size=50), st.sampled_from(SECRETS), st.text(max_size=50))
def test_a_secret_is_masked_whatever_surrounds_it(before, case, after):
    around, secret = case
    assert secret not in mask(f"{before}\n{around.format(secret)}\n{after}")
