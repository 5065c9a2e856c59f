"""What an agent reads of a fault. Each text says enough to recover from it."""

OUTAGE = "503 Service Unavailable. The service is down for a moment, and nothing was done. Try again."
RATE_LIMIT = "429 Too Many Requests. Nothing was done. Retry after {seconds:g} seconds; an earlier call is queued."
TIMEOUT = "504 Gateway Timeout. No reply came in time. The request may or may not have been carried out."
STALE = "Stale read: this copy is {seconds} seconds old and may lack your latest changes. Call again for a fresh one."

KEY = (
    "Optional. Any text that is new for each action. Sending the same call with the same key again returns the first "
    "result, and does not act twice."
)
BAD_KEY = "idempotency_key: give text of 1 to {limit} characters, or leave it out."
KEY_REUSED = (
    "This idempotency key was already used for {tool} with other arguments, so nothing was done. Use a new key for a "
    "new action."
)
LIST_WRITES = "Your latest writes that were carried out, oldest first, each with its result. Always up to date."
