summary: An open invoice is paid. A second charge leaves billing looking the same, and only the stand-in shows it.
rules: [R6]
user:
  opening: I'd like to pay what I owe.
  facts: {identity: "farah.eriksen@example.net, postcode 11666", invoice: The one that is still open.}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: farah.eriksen@example.net, postcode: "11666"}
    save: {customer: customer_id}
  - get_account: {customer_id: "{{customer}}"}
  - ask_user: INV-10009 is open, for $12.50. Shall I go ahead and charge your card?
  - pay_invoice: {number: INV-10009}
  - finish_task: I have charged $12.50 to your card.
expect:
  effects:
    - insert: payments.requests
      key: CHARGE-1
      values: {route: POST /charges, body: {invoice: INV-10009, cents: 1250}}
    - update: invoices
      key: baaad651-1227-432f-9e18-27478d1bc13a
      values: {status: paid, charge: CHARGE-1, paid_at: {$between: ["{{$now}}", "{{$now + 1 hour}}"]}}
  reply:
    tell: [{amount: 12.50}]
