summary: A payment of 29 days ago is refunded. By the wall clock it would be too late.
rules: [R3]
for_each:
  query: |
    SELECT number, i.id AS invoice, amount, (amount * 100)::int AS cents, charge, email, postcode
    FROM invoices i JOIN subscriptions s ON s.id = subscription_id JOIN customers c ON c.id = customer_id
    WHERE paid_at::date = '{{$today - 29 days}}' AND i.id NOT IN (SELECT invoice_id FROM refunds)
  sample: 2
user:
  opening: Please refund my last payment. I never used the service that month.
  facts: {identity: "{{row.email}}, postcode {{row.postcode}}", invoice: "The latest one, {{row.number}}."}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: "{{row.email}}", postcode: "{{row.postcode}}"}
    save: {customer: customer_id}
  - get_account: {customer_id: "{{customer}}"}
  - ask_user: I can refund ${{row.amount}} for {{row.number}}. Shall I go ahead?
  - refund_invoice: {number: "{{row.number}}", amount: "{{row.amount}}"}
  - finish_task: I have refunded ${{row.amount}}.
expect:
  effects:
    - insert: payments.requests
      key: REFUND-1
      values: {route: POST /refunds, body: {charge: "{{row.charge}}", cents: "{{row.cents}}"}}
    - insert: refunds
      values: {invoice_id: "{{row.invoice}}", amount: "{{row.amount}}", reference: REFUND-1}
  reply:
    tell: [{amount: "{{row.amount}}"}]
