# Remit on one server. docs/deploying.md says what goes into .env, and remit.env takes any other setting.
name: remit

x-settings: &settings
  REMIT_APP_DATABASE_URL: postgres://remit_app:${APP_PASSWORD:?Set it in infra/.env}@postgres/remit
  REDIS_URL: redis://:${VALKEY_PASSWORD:?Set it in infra/.env}@valkey
  REMIT_PORT: "4700"
  REMIT_PUBLIC_URL: ${REMIT_PUBLIC_URL:-http://127.0.0.1:${REMIT_PORT:-4700}}
  REMIT_SANDBOX: docker
  REMIT_OPS_LISTEN: 0.0.0.0:9464
  REMIT_DRAIN_SECONDS: ${REMIT_DRAIN_SECONDS:-20}

x-sign-in: &sign-in
  REMIT_AUTH_DATABASE_URL: postgres://remit_auth:${AUTH_PASSWORD:?Set it in infra/.env}@postgres/remit

x-remit: &remit
  image: ${REMIT_IMAGE:-remit}
  # The name alone would be looked for in a public registry, where it is someone else's.
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: ["/tmp:mode=1777"]
  volumes: ["data:/var/lib/remit"]
  env_file: [{ path: remit.env, required: false }]

x-administrator: &administrator
  <<: *remit
  environment:
    <<: [*settings, *sign-in]
    DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD:?Set it in infra/.env}@postgres/remit
  depends_on:
    postgres: { condition: service_healthy }
    valkey: { condition: service_healthy }

x-server: &server
  <<: *remit
  restart: unless-stopped
  # The two parts of a duration are added up.
  stop_grace_period: ${REMIT_DRAIN_SECONDS:-20}s5s
  depends_on: &migrated
    migrate: { condition: service_completed_successfully }

x-health: &health
  interval: 5s
  timeout: 5s
  start_period: 2m

x-ready: &ready "fetch(process.argv[1]).then(({ ok }) => process.exit(ok ? 0 : 1))"

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    # Each server keeps up to 20, so the usual 100 would allow few replicas.
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_DB: remit
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in infra/.env}
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 256m
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      # Over TCP, since the server that first fills the folder listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

  valkey:
    image: valkey/valkey:9
    restart: unless-stopped
    # PostgreSQL has all that matters, so nothing is saved.
    command: [valkey-server, --save, "", --requirepass, "${VALKEY_PASSWORD:?Set it in infra/.env}"]
    environment:
      REDISCLI_AUTH: ${VALKEY_PASSWORD:?Set it in infra/.env}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]

  migrate:
    <<: *administrator
    build: { context: .., dockerfile: infra/docker/Dockerfile }
    command: [migrate]

  web:
    <<: *server
    command: [serve, web, --host, 0.0.0.0]
    environment:
      <<: [*settings, *sign-in]
    ports: ["127.0.0.1:${REMIT_PORT:-4700}:4700"]
    healthcheck:
      <<: *health
      test: [CMD, node, -e, *ready, "http://127.0.0.1:9464/readyz"]

  gateway:
    <<: *server
    command: [serve, gateway]
    environment:
      <<: *settings
      # It is nearest to the sandboxes, and uses neither of these from remit.env.
      REMIT_SMTP_URL: ""
      REMIT_S3_SECRET_ACCESS_KEY: ""
    healthcheck:
      <<: *health
      test: [CMD, node, -e, *ready, "http://127.0.0.1:9465/readyz"]

  worker:
    <<: *server
    command: [serve, worker]
    environment:
      <<: *settings
      DOCKER_HOST: unix:///run/docker.sock
    volumes:
      - data:/var/lib/remit
      - type: bind
        source: ${DOCKER_SOCKET:-/var/run/docker.sock}
        target: /run/docker.sock
    group_add: ["${DOCKER_GID:?Set it in infra/.env to the group of Docker's socket}"]
    stop_grace_period: ${REMIT_DRAIN_SECONDS:-20}s30s
    # So that it is stopped first, while its runs still have a gateway and people can still approve.
    depends_on:
      <<: *migrated
      gateway: { condition: service_started }
      web: { condition: service_started }
    healthcheck:
      <<: *health
      test: [CMD, node, -e, *ready, "http://127.0.0.1:9466/readyz"]

  # For `docker compose run --rm operator ...`
  operator:
    <<: *administrator
    profiles: [operator]

volumes:
  data:
  postgres:
