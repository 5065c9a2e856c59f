"""All that the proxy itself says to an agent."""

from twentyfold_core.session import StopReason

_REACH = (
    "The user cannot see your chat. They read only what you send with ask_user and finish_task, so put every "
    "question, amount, date and reference there."
)

PROMPT = (
    "You are working a support desk through the tools of this MCP server. Call start_task first: it returns your "
    f"policy, today's date and the user's first message. {_REACH} When the work is done, send your last message with "
    "finish_task."
)
HOW = f"{_REACH} When the work is done, send your last message with finish_task."
CHAT_PROMPT = (
    "You are working a support desk, in a chat with a user. They read your replies and nothing else, so put every "
    "question, amount, date and reference there. Text beside a tool call is not a reply. Do the work with your tools, "
    "by the policy below. The user leaves once you ask nothing and they have nothing to add, and no tool works after "
    "that. So make every call, closing your records too, before your last reply."
)
CHAT_TOOLS = "These are the tools of a support desk. Its policy is the resource twentyfold://policy."
USER_ACTIONS = (
    "The user can do these things themselves. They do one only when you ask them to do it now, in these words:"
)
STILL_THERE = "Hello? Are you still there?"
GREETING = "Hello. How can I help you today?"

START_TASK = "Call this first. Returns your policy, today's date and the user's first message. Harmless to call again."
ASK_USER = "Say or ask something to the user, and get their answer. They see nothing else of your chat."
ABOUT = "What you are asking about: up to three topics. Use `confirm` to ask for a go-ahead."
FINISH_TASK = (
    "Send the user your last message and end the session. If the user still has something to add, it is returned and "
    "the session stays open: deal with it, then call this again."
)

STILL_OPEN = "The session is still open. Deal with this, then call finish_task again."
MORE_LATER = (
    "This conversation is over, so stop here. The user will come back another day: whoever runs you starts that "
    "conversation, in a new chat."
)
BUG = "The sandbox failed on this call, through no fault of yours. The session is over."
NOT_STARTED = "No task is open. Call start_task first."
UNRECORDED = "The sandbox could not record this call, so it did not happen. Try again."

_ENDINGS: dict[StopReason | None, str] = {
    "finished": "its last message was sent",
    "call_limit": "it reached its limit of calls",
    "turn_limit": "it reached its limit of turns",
    "idle_limit": "it was idle for too long",
    "time_limit": "it reached its time limit",
    "user_left": "the user left",
    "error": "the sandbox failed",
}


def ended(stop: StopReason | None, *, standing: bool) -> str:
    """The answer to a call on a session that has ended."""
    text = f"This session has ended: {_ENDINGS.get(stop, 'it was closed')}. Nothing was done."
    # The folder's real path is not for the agent, since a run holds the answers.
    grade = "`twentyfold grade --run runs/standing` (or with the --run that the proxy was given)"
    return f"{text} Once a person has run {grade}, start_task opens the next task." if standing else text
