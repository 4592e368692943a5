"""Chromium and Firefox without a window, through Selenium."""

from selenium import webdriver

# Each browser's program, and its driver.
PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}


def launch(name, find, downloads):
    """`find` gives the path of a program. With both paths given, Selenium downloads nothing."""
    program, driver = map(find, PROGRAMS[name])
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    options.add_argument("--headless")
    if name == "chromium":
        # Containers run as root, and have little shared memory.
        options.add_argument("--no-sandbox")
        options.add_argument("--disable-dev-shm-usage")
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        return webdriver.Chrome(options, webdriver.ChromeService(driver))
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def resize(browser, width, height):
    """Sets the size of the page itself, which may be narrower than any window."""
    browser.browsing_context.set_viewport(
        context=browser.current_window_handle,
        viewport={"width": width, "height": height},
    )
