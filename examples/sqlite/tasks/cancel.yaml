user:
  opening: Please cancel my desk lamp.
  facts: {email: It's maren@example.com.}
reference:  # One right solution. Any other that leaves the same rows passes too.
  - ask_user: What is your email address?
  - find_orders: {email: maren@example.com}
  - cancel_order: {order_id: OR-1001}
  - finish_task: It is cancelled.
expect:  # Every other row must stay as it was. A new row is {insert: TABLE, values: {...}}.
  effects:
    - {update: orders, key: OR-1001, values: {status: cancelled}}
