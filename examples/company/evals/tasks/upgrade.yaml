summary: A new plan is invoiced, in French. The server makes up the subscription's id and the invoice's number.
rules: [R5, R9]
user:
  opening: Please change my plan to family, and write my invoices in French from now on.
  facts: {identity: "quinn.haddad@example.org, postcode 87575", plan: The family plan.}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: quinn.haddad@example.org, postcode: "87575"}
    save: {customer: customer_id}
  - list_plans: {}
  - ask_user: The family plan is $19.90 a month. Shall I go ahead?
  - set_preferences: {customer_id: "{{customer}}", language: fr}
  - change_plan: {customer_id: "{{customer}}", plan: family}
    save: {subscription: subscription_id}
  - send_invoice: {subscription_id: "{{subscription}}"}
    save: {number: number}
  - finish_task: You are on the family plan. Your invoice is {{number}}, for $19.90.
expect:
  effects:
    - {update: subscriptions, key: 8742ced2-3099-44e2-b5b5-b9340106bb05, values: {status: replaced}}
    - insert: subscriptions
      key: SUBSCRIPTION-1
      values: {customer_id: 60fc47fa-3f8b-4baa-8715-8a7e4ba44898, plan: family, status: active}
    - insert: invoices
      values: {number: {$label: NUMBER-1}, subscription_id: SUBSCRIPTION-1, amount: 19.90, status: open}
    - update: customers
      key: 60fc47fa-3f8b-4baa-8715-8a7e4ba44898
      values:
        preferences: {language: fr, paperless: true, changed_at: {$is_set: true}}
  reply:
    tell: [{id: NUMBER-1}, {amount: 19.90}]
