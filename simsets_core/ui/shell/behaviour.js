// Streamlit adds a history entry whenever the address changes, so Back would step through every move of a
// slider. Only a change of page should add one, and it keeps the settings, in case of a reload just then.
history.pushState = (state, title, url) => {
  const next = new URL(url, location)
  const samePage = next.pathname === location.pathname
  if (!samePage) next.search = location.search
  History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, next)
}

window.simsets = {
  // The button's own code loads on first use, so it may take a moment to appear.
  fetchFile(name, tries = 400) {
    const button = document.querySelector(`.st-key-${name} button`)
    if (button) button.click()
    else if (tries) setTimeout(() => simsets.fetchFile(name, tries - 1), 25)
  },
}

// On a phone the sidebar covers the page, so it closes once the user has asked for something on the page.
document.onclick = ({ target }) => {
  const asked = target.closest('[data-testid="stSidebarNavLink"], .st-key-patient-buttons button')
  if (asked && innerWidth < 768) {
    document.querySelector('[data-testid="stSidebar"][data-collapsed="false"] [data-testid="stSidebarCollapseButton"] button')?.click()
  }
}
