"""Streamable HTTP and TLS, against an SDK server with the Local REST API's documented tools."""

import datetime
import ipaddress
import json
import socket
import threading
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import pytest

from notewright import BackendError, ConfigError, UnreadableError
from notewright.testing import BACKEND_CHECKS
from notewright_plugins.backends.mcp import McpBackend
from support import snapshot, write_files

KEY = "a-key-for-tests"


def self_signed(folder):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes
    from cryptography.hazmat.primitives import serialization as formats
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=notewright tests"), datetime.timedelta(days=1)
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(host, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = formats.Encoding.PEM
    private = key.private_bytes(pem, formats.PrivateFormat.PKCS8, formats.NoEncryption())
    write_files(folder, {"server.crt": certificate.public_bytes(pem), "server.key": private})
    return str(folder / "server.crt"), str(folder / "server.key")


def plugin_like(served):
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from starlette.responses import Response

    server = MCPServer("like the Local REST API", log_level="CRITICAL")

    @server.tool()
    def vault_list(path: str = "") -> str:
        return json.dumps({"files": [each.name for each in (served.root / path).iterdir()]})

    @server.tool()
    def vault_read(path: str) -> str:
        path = unicodedata.normalize("NFC", path)
        if not (served.root / path).is_file():
            raise ToolError(f"File not found: {path}")
        text = (served.root / path).read_bytes().decode("utf-8-sig", errors="replace")
        return json.dumps({"path": path, "content": text})

    @server.tool()
    def vault_write(path: str, content: str) -> str:
        served.may_write.wait()
        write_files(served.root, {unicodedata.normalize("NFC", path): content})
        served.has_written.set()
        return "OK"

    @server.tool()
    def vault_delete(path: str, permanent: bool = False) -> str:
        (served.root / path).unlink()
        return "OK"

    app = server.streamable_http_app()

    async def with_key(scope, receive, send):
        given = dict(scope.get("headers", ())).get(b"authorization")
        is_refused = scope["type"] == "http" and given != f"Bearer {KEY}".encode()
        await (Response(status_code=401) if is_refused else app)(scope, receive, send)

    return with_key


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    import uvicorn

    certificate, key = self_signed(tmp_path_factory.mktemp("tls"))
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"https://127.0.0.1:{listening.getsockname()[1]}/mcp"
        state = SimpleNamespace(root=Path(), url=url, certificate=certificate)
        config = uvicorn.Config(
            plugin_like(state), ssl_certfile=certificate, ssl_keyfile=key, log_config=None
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        yield state
        server.should_exit = True
        thread.join()


@pytest.fixture
def options(served, root, monkeypatch):
    served.root = root
    served.may_write, served.has_written = threading.Event(), threading.Event()
    served.may_write.set()
    monkeypatch.setenv("OBSIDIAN_API_KEY", KEY)
    return {"profile": "local-rest-api", "url": served.url, "certificate": served.certificate}


def test_the_contract(root, options):
    backend = McpBackend(root, options)
    for number, check in enumerate(BACKEND_CHECKS):
        if not check.excuse(backend):
            (root / str(number)).mkdir()
            check.run(backend, str(number))
    backend.close()
    assert backend.capabilities == {"exact", "remove", "stat"}


def test_a_bom_that_the_server_drops_is_kept(root, options, open_vault, append):
    write_files(root, {"a.md": "\ufeffone\r\n"})
    append(open_vault("mcp", options), "a.md")
    assert (root / "a.md").read_bytes().startswith("\ufeffone\r\n".encode())


def test_a_name_that_the_app_would_compose_is_unreadable_alone(root, options, open_vault):
    decomposed = "cafe\u0301.md"
    write_files(root, {decomposed: "[[a]]", "a.md": "", "b.md": "[[a]]"})
    before = snapshot(root)
    result = open_vault("mcp", options).run("notes", "backlinks", {"note": "a"})
    assert [hit["path"] for hit in result.data["hits"]] == ["b.md"]
    assert decomposed in result.warnings[0]
    with pytest.raises(UnreadableError):
        McpBackend(root, options).write(decomposed, b"new", b"[[a]]")
    assert snapshot(root) == before


@pytest.mark.slow
def test_a_write_that_lands_after_its_time_out_gets_into_the_history(
    root, options, served, open_vault, append, history
):
    write_files(root, {"a.md": "one\n"})
    vault = open_vault("mcp", options | {"timeout": 4})
    served.may_write.clear()
    try:
        with pytest.raises(BackendError, match="may still land"):
            append(vault, "a.md")
    finally:
        served.may_write.set()
    assert served.has_written.wait(30)
    assert ((root / "a.md").read_text().count("added"), len(history(vault))) == (1, 1)


def test_an_unknown_certificate_is_not_trusted(root, options):
    del options["certificate"]
    with pytest.raises(BackendError, match="self-signed"):
        McpBackend(root, options).connect()


def test_a_missing_certificate(root, options):
    with pytest.raises(ConfigError, match=r"absent\.crt"):
        McpBackend(root, options | {"certificate": "absent.crt"}).connect()


def test_a_wrong_key(root, options, monkeypatch):
    monkeypatch.setenv("OTHER_KEY", "hush-hush")
    with pytest.raises(BackendError, match="refused the key") as caught:
        McpBackend(root, options | {"key_variable": "OTHER_KEY"}).connect()
    assert "hush" not in str(caught.value)


@pytest.mark.parametrize("theirs", [{"b.md": "x"}, {"a.md": "other"}, {"a.md": "x"}], ids=str)
def test_another_open_vault_is_noticed(root, options, served, tmp_path, open_vault, append, theirs):
    served.root = tmp_path / "other"
    write_files(served.root, theirs)
    write_files(root, {"a.md": "x"})
    before = snapshot(served.root)
    with pytest.raises(BackendError, match="Start the server on this vault"):
        append(open_vault("mcp", options), "a.md")
    assert snapshot(served.root) == before
    assert snapshot(root) == {".obsidian": None, "a.md": b"x"}
