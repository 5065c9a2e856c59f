"""Who plays in a run: the agent, and the models in other roles."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from twentyfold_core.errors import InputError, unknown
from twentyfold_core.redaction import redacted_command, redacted_url
from twentyfold_runner.agents.base import Agent
from twentyfold_runner.agents.chat.function import ChatFunction, FunctionService
from twentyfold_runner.agents.command import Command
from twentyfold_runner.agents.function import AgentFunction, Function, load_function
from twentyfold_runner.agents.model import ModelAgent
from twentyfold_runner.agents.scripted.flaky import Flaky
from twentyfold_runner.agents.scripted.scripts import Nothing, RecordedCalls, Reference
from twentyfold_runner.options import RunOptions
from twentyfold_runner.providers import open_model, provider_of
from twentyfold_runner.providers.chat import ChatModel
from twentyfold_runner.providers.prices import Tokens, parse_prices
from twentyfold_runner.trial.user import ModelUser

_FORMS = (
    "reference",
    "nothing",
    "flaky",
    "openai:MODEL",
    "anthropic:MODEL",
    "chat:URL",
    "chat:FILE.toml",
    "chat:FILE.py:FUNCTION",
    "cmd:COMMAND",
    "py:MODULE:FUNCTION",
    "replay:FILE",
)


@dataclass(frozen=True)
class Participants:
    """A run's agent, and the models that play the agent, user and judge."""

    name: str
    """The agent's name, safe to store."""
    agent: Agent
    models: dict[str, ChatModel]
    """By role."""
    user: ModelUser | None

    def roles_that_worked(self) -> frozenset[str]:
        """The roles that have worked, whose failures are no longer taken for faults in the set-up."""
        answered = {role for role, model in self.models.items() if model.has_answered}
        return frozenset(answered | {"agent"} if self.agent.has_worked else answered)

    def mark_working(self, roles: frozenset[str]) -> None:
        """These roles have worked in another process."""
        self.agent.has_worked |= "agent" in roles
        for role in roles & self.models.keys():
            self.models[role].has_answered = True

    async def close(self) -> None:
        """Close each model's client."""
        for role, model in self.models.items():
            await (self.user.close() if self.user and role == "user" else model.close())


def make_participants(agent: str | AgentFunction | ModelAgent, options: RunOptions) -> Participants:
    """Build the agent and models, checking all that can be checked without a request to a provider."""
    models = _models(agent if isinstance(agent, str) else "", options)
    player: Agent
    if isinstance(agent, str):
        is_model = "agent" in models
        player = ModelAgent(models["agent"], options.system_prompt_text()) if is_model else _named(agent, options)
        name = redacted_command(agent) if agent.startswith("cmd:") else redacted_url(agent) if "://" in agent else agent
    elif isinstance(agent, ModelAgent):
        player, name, models["agent"] = agent, agent.model.spec, agent.model
    elif isinstance(agent, ChatFunction):
        player, name = _outside_chat(agent, options), f"chat:{_function_name(agent.function)}"
        player.scripted = agent.scripted
    else:
        player, name = Function(agent), f"py:{_function_name(agent)}"
    _check_chat_options(player, options)
    if options.budget is not None:
        _check_spend_is_known(player, models)
    return Participants(name, player, models, ModelUser(models["user"]) if "user" in models else None)


def _function_name(function: Callable[..., object]) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}:{named.__qualname__}"


def _outside_chat(given: ChatFunction | str, options: RunOptions) -> Agent:
    # Imported here, so that a run in process does not wait for the MCP SDK.
    from twentyfold_runner.agents.chat.outside import OutsideChat, open_service

    return OutsideChat(open_service(given) if isinstance(given, str) else FunctionService(given), options)


def _check_chat_options(agent: Agent, options: RunOptions) -> None:
    for flag, given, needs, used in (
        ("--system-prompt", options.system_prompt, "a model or a chat: agent", agent.chat),
        ("--tools-at", options.tools_at, "a chat: agent", agent.chat and not isinstance(agent, ModelAgent)),
        ("--drain", options.drain, "--tools-at", bool(options.tools_at)),
    ):
        if given and not used:
            raise InputError(f"{flag} has no effect without {needs}.")


def _named(spec: str, options: RunOptions) -> Agent:
    kind, colon, rest = spec.partition(":")
    match kind + colon:
        case "reference":
            return Reference()
        case "nothing":
            return Nothing()
        case "flaky":
            return Flaky(options.seed)
        case "chat:":
            return _outside_chat(rest, options)
        case "cmd:":
            return Command(rest)
        case "py:":
            return Function(load_function(rest))
        case "replay:":
            return RecordedCalls(Path(rest))
    raise InputError(unknown("agent", redacted_url(spec), _FORMS, always_list=True))


def _models(agent: str, options: RunOptions) -> dict[str, ChatModel]:
    user = None if options.user == "scripted" else options.user
    named = {"agent": agent if provider_of(agent) else None, "user": user, "judge": options.judge}
    specs = {role: spec for role, spec in named.items() if spec is not None}
    own = {"agent": None, "user": options.user_base_url, "judge": options.judge_base_url}
    model_options = options.agent_options()
    for flag, given, needs, used in (
        ("--base-url", options.base_url, "a model as --agent, --user or --judge", bool(specs)),
        ("--user-base-url", own["user"], "--user", "user" in specs),
        ("--judge-base-url", own["judge"], "--judge", "judge" in specs),
        ("--model-options", model_options, "a model as --agent", "agent" in specs),
    ):
        if given and not used:
            raise InputError(f"{flag} has no effect without {needs}.")
    first = provider_of(next(iter(specs.values()), None))
    prices = parse_prices(options.price)
    models = {
        role: open_model(
            spec,
            base_url=own[role] or (options.base_url if provider_of(spec) == first else None),
            options=model_options if role == "agent" else None,
            prices=prices,
        )
        for role, spec in specs.items()
    }
    names = {model.name for model in models.values()}
    for name in sorted(prices.keys() - names):
        raise InputError(f"--price names no model of this run. {unknown('model', name, names)}")
    return models


def _check_spend_is_known(agent: Agent, models: dict[str, ChatModel]) -> None:
    if agent.launched:
        raise InputError(
            "--budget cannot see what a chat:, cmd: or py: agent spends. Use --sample, --trials or --stop-early."
        )
    for model in models.values():
        if model.cost(Tokens(input=1, output=1)) is None:
            raise InputError(
                f"--budget needs the price of {model.spec}, which is unknown. "
                f"Pass --price {model.name}=INPUT,OUTPUT in dollars a million tokens."
            )
