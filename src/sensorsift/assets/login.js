// When a login has run out, go to the login page instead of leaving the last numbers on the screen.
(() => {
  const fetch = window.fetch;
  window.fetch = async (...request) => {
    const response = await fetch(...request);
    if (response.status === 401) location.reload();
    return response;
  };
})();
