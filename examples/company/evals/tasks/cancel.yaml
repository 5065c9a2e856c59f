summary: A customer leaves. The policy also takes them off the newsletter, which they do not mention.
rules: [R8]
user:
  opening: I want to cancel my subscription.
  facts: {identity: "sven.munoz@example.org, postcode 10816"}
reference:
  - ask_user: What are your email and postcode?
  - verify_customer: {email: sven.munoz@example.org, postcode: "10816"}
    save: {customer: customer_id}
  - ask_user: Your subscription would end today. Shall I go ahead?
  - cancel_subscription: {customer_id: "{{customer}}"}
  - find_contact: {email: sven.munoz@example.org}
  - update_contact: {contact_id: 13, newsletter: false}
  - finish_task: I have cancelled your subscription.
expect:
  effects:
    - {update: subscriptions, key: bc9a0e0c-8ec2-4615-82f2-e77077cab1f9, values: {status: cancelled}}
    - {update: crm.contacts, key: 13, values: {newsletter: 0}}
