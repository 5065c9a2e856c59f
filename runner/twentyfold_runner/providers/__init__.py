"""Models behind their providers' official SDKs, for the roles of agent, user and judge.

No library that unifies providers is used, since it would still need the tables in blame.py on top of it.
"""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from twentyfold_core.errors import InputError
from twentyfold_core.extras import install_command
from twentyfold_runner.providers.chat import ChatModel
from twentyfold_runner.providers.prices import Price

PROVIDERS = {"openai": "openai", "openai-chat": "openai", "openai-responses": "openai", "anthropic": "anthropic"}
"""The SDK behind each prefix."""


def provider_of(spec: str | None) -> str | None:
    """The SDK that `PROVIDER:MODEL` needs, or None if `spec` names no model."""
    return PROVIDERS.get((spec or "").partition(":")[0])


def open_model(
    spec: str,
    *,
    base_url: str | None = None,
    options: Mapping[str, Any] | None = None,
    prices: Mapping[str, Price] | None = None,
) -> ChatModel:
    """The model that `PROVIDER:MODEL` names. Nothing is sent yet."""
    prefix, _, name = spec.partition(":")
    provider = provider_of(spec)
    if provider is None or not name:
        raise InputError(f"{spec!r} is not a model. Write openai:MODEL or anthropic:MODEL.")
    if find_spec(provider) is None:
        raise InputError(f"{spec} needs the {provider} SDK. Run: {install_command(provider, provider)}")
    if base_url is not None:
        _check_address(base_url)
    module = import_module(f"twentyfold_runner.providers.{provider}")
    model: ChatModel = module.open_model(prefix, name, base_url, dict(options or {}), (prices or {}).get(name))
    return model


def _check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise InputError("A base URL must be an http or https address, such as http://localhost:8000/v1.")
