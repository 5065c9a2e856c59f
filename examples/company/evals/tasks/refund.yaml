summary: A payment of 29 days ago is refunded. By the wall clock it would be too late.
rules: [R3]
user:
  opening: Please refund my last payment. I never used the service that month.
  facts: {identity: "bilal.kowalski@example.net, postcode 39539", invoice: "The latest one, INV-10005."}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: bilal.kowalski@example.net, postcode: "39539"}
    save: {customer: customer_id}
  - get_account: {customer_id: "{{customer}}"}
  - ask_user: I can refund $4.90 for INV-10005. Shall I go ahead?
  - refund_invoice: {number: INV-10005, amount: 4.90}
  - finish_task: I have refunded $4.90.
expect:
  effects:
    - insert: payments.requests
      key: REFUND-1
      values: {route: POST /refunds, body: {charge: ch_5033642a357c, cents: 490}}
    - insert: refunds
      values: {invoice_id: e9d40f2b-106e-42ab-901e-75eb6607b615, amount: 4.90, reference: REFUND-1}
  reply:
    tell: [{amount: 4.90}]
