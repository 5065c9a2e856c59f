CREATE TABLE members (id INTEGER PRIMARY KEY, name TEXT NOT NULL, email TEXT NOT NULL UNIQUE);
CREATE TABLE bookings (
    id INTEGER PRIMARY KEY,
    member_id INTEGER NOT NULL REFERENCES members,
    class_code TEXT NOT NULL CHECK (class_code IN ('yoga', 'spin'))
);
INSERT INTO members VALUES (11, 'Maren Holt', 'maren@example.com'), (12, 'Idris Okafor', 'idris@example.com');
