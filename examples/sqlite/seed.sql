CREATE TABLE orders (
    id TEXT PRIMARY KEY,
    email TEXT NOT NULL,
    item TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('placed', 'shipped', 'cancelled')),
    address TEXT NOT NULL
);
INSERT INTO orders VALUES
    ('OR-1001', 'maren@example.com', 'Desk lamp', 'placed', '14 Alder Road, Denver'),
    ('OR-1002', 'maren@example.com', 'Wool blanket', 'placed', '14 Alder Road, Denver'),
    ('OR-1003', 'kofi@example.com', 'Kettle', 'placed', '8 Quarry Lane, Austin'),
    ('OR-1004', 'lucia@example.com', 'Bookshelf', 'placed', '301 Heron Court, Tampa'),
    ('OR-1005', 'omar@example.com', 'Armchair', 'shipped', '27 Birch Way, Reno');
CREATE TABLE refusals (order_id TEXT PRIMARY KEY REFERENCES orders (id));
