# `make install`, `make uninstall` and `make deb`.

PREFIX ?= /usr/local
DEB_DIR ?= $(BUILD)

# Through the environment, so that any character may be in it. make leaves a leading ~ alone.
install uninstall: export INSTALL_FOLDER = $(DESTDIR)$(patsubst ~%,$(HOME)%,$(PREFIX))

# Root gets the set-up too, so that one command does on a fresh machine. Not a packager, though.
INSTALL_SETUP := $(if $(DESTDIR),,$(if $(filter 0,$(shell id -u)),setup))

.PHONY: install uninstall deb
install: $(INSTALL_SETUP)
	+@$(SUBMAKE) all
	@tools/package/install.sh install "$$INSTALL_FOLDER" $(BUILD) $(VERSION)
	@echo "installed in $$INSTALL_FOLDER"

uninstall:
	@tools/package/install.sh uninstall "$$INSTALL_FOLDER" $(BUILD) $(VERSION)

deb: $(INSTALL_SETUP)
	+@$(SUBMAKE) all
	@$(GIVE_BACK) tools/package/deb.sh "$(DEB_DIR)" $(BUILD) $(VERSION)
