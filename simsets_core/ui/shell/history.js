// Streamlit adds a history entry whenever the address changes, so Back would step through every move of a
// slider. Only a change of page should add one.
history.pushState = (state, title, url) => {
  const samePage = new URL(url, location).pathname === location.pathname
  History.prototype[samePage ? "replaceState" : "pushState"].call(history, state, title, url)
}
