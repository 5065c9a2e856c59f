user:
  opening: Please book me into yoga. I'm maren@example.com.
reference:
  - find_member: {email: maren@example.com}
  - book_class: {member_id: 11, class_code: yoga}
  - finish_task: You are booked.
expect:
  effects:
    - {insert: bookings, values: {member_id: 11, class_code: yoga}}
