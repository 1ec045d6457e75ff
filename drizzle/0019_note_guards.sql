ALTER TABLE notes FORCE ROW LEVEL SECURITY;
-- What a person has accepted cannot be rewritten, or moved to another repository.
GRANT SELECT, INSERT, DELETE, UPDATE (status, accepted_by, accepted_at) ON notes TO remit_tenants;
