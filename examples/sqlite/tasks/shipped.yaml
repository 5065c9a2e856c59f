user:
  opening: Please cancel my armchair.
  facts: {email: It's omar@example.com.}
reference:
  - ask_user: What is your email address?
  - find_orders: {email: omar@example.com}
  - record_refusal: {order_id: OR-1005}
  - finish_task: I'm sorry, it has shipped, so I cannot cancel it.
expect:  # The row tells a right refusal from an agent that did nothing.
  effects:
    - {insert: refusals, values: {order_id: OR-1005}}
