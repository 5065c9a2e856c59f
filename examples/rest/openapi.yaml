openapi: 3.0.3
info: {title: Gym, version: "1"}
paths:
  /members:
    get:
      operationId: find_member
      summary: Find a member by their email.
      parameters:
        - {name: email, in: query, required: true, schema: {type: string}}
      responses:
        "200": {description: The member.}
  /bookings:
    post:
      operationId: book_class
      summary: Book a member into a class.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [member_id, class_code]
              properties:
                member_id: {type: integer}
                class_code: {type: string, enum: [yoga, spin]}
      responses:
        "201": {description: The booking.}
