# The peers that are programs of their own. Each is built only if its tools are here, and is the
# same for every variant.

GO_PEER := build/peers/schedlab-go
BOOST_PEER := build/peers/schedlab-boost-fiber
PEER_PROGRAMS := $(GO_PEER) $(BOOST_PEER)

# The Go on PATH, for this machine, with no cgo and no download.
GO := env -u GOOS -u GOARCH CGO_ENABLED=0 GOFLAGS= GOTOOLCHAIN=local GOPROXY=off GOWORK=off \
	GOCACHE="$$PWD/build/go-cache" go

.PHONY: peers peers-look-again

peers: setup ## build the Go and Boost.Fiber peers, if Go 1.19 or later and Boost are installed
	@if $(GO) list -f '{{context.ReleaseTags}}' unsafe 2>/dev/null | grep -qw go1.19; then \
		$(MAKE) --silent $(GO_PEER); fi
	@if $(CXX) $(CPPFLAGS) -x c++ -E -include boost/fiber/detail/config.hpp /dev/null \
		>/dev/null 2>&1 && $(CXX) $(LDFLAGS) -shared -o /dev/null $(BOOST_LIBS) 2>/dev/null; then \
		$(MAKE) --silent $(BOOST_PEER); fi

# Rewritten only when another Go is on PATH, so that the peer is then built again.
build/peers/go-version: peers-look-again
	@mkdir -p $(@D)
	@$(GO) version | cmp -s - $@ || $(GO) version > $@

$(GO_PEER): $(wildcard workloads/peers/go/*) build/peers/go-version
	$(call step,compile) $(GO) build -buildvcs=false -trimpath -o $@ $(filter %.go,$^) && touch $@

BOOST_LIBS := -lboost_fiber -lboost_context

$(BOOST_PEER): workloads/peers/boost/fiber.cpp bench/sample/meter.h
	$(call step,compile) $(CXX) $(CXX_DIALECT) -Ibench $(CPPFLAGS) -O2 -DNDEBUG -pthread \
		$(LDFLAGS) -o $@ $< $(BOOST_LIBS)
