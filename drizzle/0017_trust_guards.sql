ALTER TABLE manifests FORCE ROW LEVEL SECURITY;
ALTER TABLE skills FORCE ROW LEVEL SECURITY;
ALTER TABLE skill_versions FORCE ROW LEVEL SECURITY;
-- What a person reviewed cannot be changed under its digest.
GRANT SELECT, INSERT, DELETE, UPDATE (status, decided_by, decided_at) ON manifests TO remit_tenants;
GRANT SELECT, INSERT, UPDATE ON skills TO remit_tenants;
GRANT SELECT, INSERT ON skill_versions TO remit_tenants;
