// Streamlit adds a history entry whenever the address changes, so Back would step through every move of a
// slider. Only a change of page should add one, and it keeps the settings, in case of a reload just then.
history.pushState = (state, title, url) => {
  const next = new URL(url, location)
  const samePage = next.pathname === location.pathname
  if (!samePage) next.search = location.search
  History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, next)
}

// Calls `act` once `find` gives an element. Streamlit loads a widget's code on first use, so that may take a while.
function whenThere(find, act, tries = 400) {
  const element = find()
  if (element) act(element)
  else if (tries) setTimeout(whenThere, 25, find, act, tries - 1)
}

window.simsets = {
  fetchFile: (name) => whenThere(() => document.querySelector(`.st-key-${name} button`), (button) => button.click()),

  // Only the browser can tell that the server has forgotten this tab.
  begin(tab) {
    if (window.simsetsTab && window.simsetsTab !== tab) {
      const notice = Object.assign(document.createElement("button"), { className: "restarted", onclick: () => notice.remove() })
      notice.textContent = "SimSets was restarted or out of reach. Your settings are kept; your patient, plan and uploads are not. ✕"
      document.body.append(notice)
    }
    window.simsetsTab = tab
  },
}

document.onclick = ({ target }) => {
  const opensForm = target.closest(".st-key-patient-buttons button")
  // On a phone the sidebar covers the page, so it closes once the user has asked for something on the page.
  if (innerWidth < 768 && (opensForm || target.closest('[data-testid="stSidebarNavLink"]'))) {
    document.querySelector('[data-collapsed="false"] [data-testid="stSidebarCollapseButton"] button')?.click()
  } else if (opensForm) {
    // The keyboard goes to the new form, unless the user has moved on.
    const first = () => document.querySelector('.st-key-form input[aria-label="Age"]'), before = first()
    whenThere(() => first() !== before && first(), (field) => document.activeElement === opensForm && field.focus())
  }
}
