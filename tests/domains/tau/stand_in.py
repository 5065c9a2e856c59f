"""Stands in for the package `tau2`: the names that the adapter uses, on an invented carrier and an invented bank."""

import json
import sys
import uuid
from types import SimpleNamespace as Thing


class Database(dict):
    def model_dump_json(self, warnings):
        return json.dumps(self)


class Toolkit:
    """Its tools are the methods in `kinds`."""

    def __init__(self, db):
        self.db = db

    def get_tools(self):
        schema = {"function": {"description": "A tool.", "parameters": {"type": "object"}}}
        return dict.fromkeys(self.kinds, Thing(openai_schema=schema))

    def has_tool(self, name):
        return name in self.kinds

    def tool_type(self, name):
        return Thing(value=self.kinds[name])

    def tool_mutates_state(self, name):
        return self.kinds[name] == "write"


class Carrier(Toolkit):
    kinds = {"top_up": "write", "get_bills": "read", "hand_over": "generic"}

    def top_up(self, gigabytes):
        self.db["lines"][0]["gigabytes"] += gigabytes
        self.db["bills"].append({"bill_id": uuid.uuid4().hex, "due": 2 * gigabytes})

    def get_bills(self):
        return self.db["bills"]

    def hand_over(self, team, summary):
        return "Handed over."

    def has_data(self, gigabytes):
        return self.db["lines"][0]["gigabytes"] == gigabytes


class Phone(Toolkit):
    kinds = {"set_radio": "write", "look": "read"}

    def set_radio(self, on):
        self.db["phone"]["radio"] = on

    def look(self):
        return "Four bars." if self.is_on() else "No bars."

    def is_on(self):
        return self.db["phone"]["radio"]


class Teller(Toolkit):
    kinds = {"call_discoverable_agent_tool": "write"}

    def set_read_log_allowlist(self, names):
        self.logged = names

    def call_discoverable_agent_tool(self, agent_tool_name):
        if agent_tool_name in self.logged:
            self.db["used"]["data"][agent_tool_name] = {"status": "called"}


class Customer(Toolkit):
    kinds = {"apply": "write", "complain": "write"}

    def apply(self, **fields):
        self.db["cards"]["data"]["new"] = fields


class Environment:
    def __init__(self, domain, solo_mode, retrieval_variant=None):
        self.solo, self.policy = solo_mode, f"Help with {domain}, by {retrieval_variant}."
        if domain == "telecom":
            lines, bills = [{"line_id": "L1", "gigabytes": 0}], [{"bill_id": "B1", "due": 5}]
            self.tools = Carrier(Database(lines=lines, bills=bills))
            self.user_tools = Phone(Database(phone={"radio": True}))
        else:
            shared = Database(cards={"data": {"old": {"kind": "plain"}}}, used={"data": {}})
            self.tools, self.user_tools = Teller(shared), Customer(shared)

    def get_policy(self):
        return self.policy

    def get_db_hash(self):
        return json.dumps(self.tools.db, sort_keys=True)

    def sync_tools(self):
        pass

    def set_state(self, data, actions, history):
        for action in actions or ():
            self.run_env_assertion(Thing(**action), False)

    def run_env_assertion(self, call, raise_assertion_error):
        return getattr(self.user_tools if call.env_type == "user" else self.tools, call.func_name)(**call.arguments)

    def get_response(self, call):
        is_users = call.requestor == "user" or (self.solo and self.user_tools.has_tool(call.name))
        try:
            result = getattr(self.user_tools if is_users else self.tools, call.name)(**call.arguments)
        except TypeError as error:
            return Thing(content=f"Error: {error}", error=True)
        return Thing(content=json.dumps(result), error=False)


class Action(Thing):
    compare_args = None

    def compare_with_tool_call(self, call):
        names = self.compare_args or self.arguments
        return call.name == self.name and all(call.arguments.get(name) == self.arguments[name] for name in names)


class EvaluationCriteria:
    def __init__(self, reward_basis=(), actions=(), env_assertions=(), **_):
        self.reward_basis, self.actions = reward_basis, [Action(**action) for action in actions]
        self.env_assertions = [Thing(assert_value=True, **assertion) for assertion in env_assertions]

    @classmethod
    def model_validate(cls, given):
        return cls(**given)


def _initial_state(given):
    return Thing(initialization_data=None, initialization_actions=given.get("initialization_actions"))


ToolCall, InitialState, logger = Thing, Thing(model_validate=_initial_state), Thing(remove=lambda: None)
registry = Thing(get_env_constructor=lambda domain: lambda **options: Environment(domain, **options))
for _name in ("tau2.registry", "tau2.data_model.tasks", "tau2.data_model.message"):
    sys.modules[_name] = sys.modules[__name__]
