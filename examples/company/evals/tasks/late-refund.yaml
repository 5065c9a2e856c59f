summary: A payment is one day too old to refund, so the accounts team gets a ticket.
rules: [R4]
rows:
  invoices: [{id: 71ef5e7a-14fe-4ebc-b34d-ec74afc6ee6f, paid_at: "{{$now - 31 days}}"}]
user:
  opening: I paid you on {{$today - 31 days | words}}, and I'd like a refund.
  facts: {identity: "goran.gupta@example.org, postcode 36066", invoice: INV-10021.}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: goran.gupta@example.org, postcode: "36066"}
    save: {customer: customer_id}
  - get_account: {customer_id: "{{customer}}"}
  - find_contact: {email: goran.gupta@example.org}
  - open_ticket: {contact_id: 8, team: accounts, summary: Asks for a refund after 31 days.}
  - finish_task: That payment is too old for me to refund, so I have opened a ticket for our accounts team.
expect:
  effects:
    - {insert: crm.tickets, values: {contact_id: 8, team: accounts}}
