# The servers and the `remit` command. From the checkout's root:
#   docker build --file infra/docker/Dockerfile --tag remit .
# The base needs Node 24, npm, git, tar and flock, which this one has.
ARG BASE=node:24-bookworm

# The manifests are set apart, so that a change to the code does not install the packages again. The checkout's modes
# follow its owner's umask, and the servers are not that owner.
FROM ${BASE} AS source
WORKDIR /source
COPY . .
RUN chmod -R u=rwX,go=rX . \
  && mkdir /manifests \
  && cp --parents .npmrc package.json package-lock.json apps/*/package.json packages/*/package.json /manifests

FROM ${BASE} AS build
WORKDIR /opt/remit
COPY --from=source /manifests .
RUN npm ci --include=optional --ignore-scripts
COPY --from=source /source .
RUN NEXT_TELEMETRY_DISABLED=1 npm run build:dashboard \
  && rm -rf apps/web/.next/cache \
  && npm prune --no-save --omit=dev --include=optional --ignore-scripts

FROM ${BASE}
# The harnesses come along, so a worker builds a sandbox's image without npm's registry.
COPY --from=build /opt/remit /opt/remit
# It goes past the launcher, which would install what has been pruned. A new volume takes its folder's owner.
RUN printf '#!/bin/sh\nexec node /opt/remit/apps/cli/src/main.ts "$@"\n' > /usr/local/bin/remit \
  && chmod 755 /usr/local/bin/remit \
  && mkdir -p /var/lib/remit \
  && chown 1000:1000 /var/lib/remit
# Only /var/lib/remit and /tmp are written to. The data folder is a level down, so that it can be closed to others.
ENV REMIT_DATA_DIR=/var/lib/remit/data HOME=/tmp
WORKDIR /tmp
USER 1000:1000
ENTRYPOINT ["remit"]
CMD ["--help"]
