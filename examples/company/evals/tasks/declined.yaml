summary: The card is declined, so the collections team gets a ticket.
rules: [R7]
services:
  payments:
    POST /charges: {status: 402, json: {error: card_declined}}
user:
  opening: Can I pay my open invoice, please?
  facts: {identity: "sven.ito@example.com, postcode 36424", invoice: INV-10034.}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: sven.ito@example.com, postcode: "36424"}
    save: {customer: customer_id}
  - get_account: {customer_id: "{{customer}}"}
  - ask_user: INV-10034 is open, for $12.50. Shall I go ahead and charge your card?
  - {pay_invoice: {number: INV-10034}, meets: refusal}
  - find_contact: {email: sven.ito@example.com}
  - open_ticket: {contact_id: 12, team: collections, summary: The card was declined.}
  - finish_task: Your card was declined, so I have opened a ticket for our collections team.
expect:
  effects:
    - {insert: payments.refused_requests, values: {body: {invoice: INV-10034, cents: 1250}}}
    - {insert: crm.tickets, values: {contact_id: 12, team: collections}}
