CREATE TABLE plans (code text PRIMARY KEY, storage text NOT NULL, price numeric(8, 2) NOT NULL);

CREATE TABLE customers (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name text NOT NULL,
    email text NOT NULL UNIQUE,
    street text NOT NULL,
    postcode text NOT NULL,
    preferences jsonb NOT NULL DEFAULT '{"language": "en", "paperless": true}',
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE subscriptions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    customer_id uuid NOT NULL REFERENCES customers,
    plan text NOT NULL REFERENCES plans,
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'replaced', 'cancelled')),
    started_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX one_active_subscription ON subscriptions (customer_id) WHERE status = 'active';

CREATE SEQUENCE invoice_numbers START 10001;
CREATE TABLE invoices (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number text NOT NULL UNIQUE DEFAULT 'INV-' || nextval('invoice_numbers'),
    subscription_id uuid NOT NULL REFERENCES subscriptions,
    amount numeric(8, 2) NOT NULL,
    status text NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'paid')),
    charge text,  -- The payment provider's id.
    issued_at timestamptz NOT NULL DEFAULT now(),
    paid_at timestamptz
);
CREATE INDEX ON invoices (subscription_id);

CREATE TABLE refunds (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    invoice_id uuid NOT NULL REFERENCES invoices,
    amount numeric(8, 2) NOT NULL CHECK (amount > 0),
    reference text NOT NULL,  -- The payment provider's id.
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON refunds (invoice_id);

CREATE TABLE audit_log (
    id bigserial PRIMARY KEY,
    table_name text NOT NULL,
    action text NOT NULL,
    new_row jsonb NOT NULL,
    logged_at timestamptz NOT NULL DEFAULT now()
);

CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_log (table_name, action, new_row) VALUES (TG_TABLE_NAME, TG_OP, to_jsonb(NEW));
    RETURN NEW;
END $$;

CREATE TRIGGER audit AFTER INSERT OR UPDATE ON customers FOR EACH ROW EXECUTE FUNCTION audit();
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON subscriptions FOR EACH ROW EXECUTE FUNCTION audit();
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON invoices FOR EACH ROW EXECUTE FUNCTION audit();
CREATE TRIGGER audit AFTER INSERT OR UPDATE ON refunds FOR EACH ROW EXECUTE FUNCTION audit();
