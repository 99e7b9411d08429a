# Postgres, the scheduled collector and the pages. Settings come from .env; see .env.example and docs/deployment.md.
name: aksdrift

x-store: &store
  AKSDRIFT_DB: postgres://aksdrift@postgres/aksdrift?sslmode=disable
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}

x-aksdrift: &aksdrift
  build: .
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres:
      condition: service_healthy

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_DB: aksdrift
      POSTGRES_USER: aksdrift
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, since the server that initialises the volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, aksdrift]
      interval: 5s
      retries: 12

  collector:
    <<: *aksdrift
    # Runs the command below again and again. A run that fails or is killed is made good by the next.
    init: true
    entrypoint: [sh, -c, 'while :; do aksdrift "$$@"; sleep "$$COLLECT_EVERY" || exit; done', sh]
    command: [collect, "--subscription=${SUBSCRIPTIONS:-}", "--workspace=${WORKSPACES:-}"]
    environment:
      <<: *store
      COLLECT_EVERY: ${COLLECT_EVERY:-15m}
      AZURE_TOKEN_CREDENTIALS: EnvironmentCredential
      AZURE_TENANT_ID: ${AZURE_TENANT_ID:-}
      AZURE_CLIENT_ID: ${AZURE_CLIENT_ID:-}
      AZURE_CLIENT_SECRET: ${AZURE_CLIENT_SECRET:-}

  pages:
    <<: *aksdrift
    command: [serve, "--listen=:8080"]
    environment:
      <<: *store
      AKSDRIFT_SERVE_TOKEN: ${AKSDRIFT_SERVE_TOKEN:-}
    ports: ["127.0.0.1:8080:8080"]

volumes:
  postgres:
