// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-link-end.h"

#include "ns3/assert.h"
#include "ns3/mrc-fabric-device.h"

#include <cmath>
#include <utility>

namespace ns3::mrc
{

namespace
{

/// Acknowledgments ride on credit returns. Without those, one is sent after this many frames.
constexpr uint32_t ACK_EVERY = 8;

FrameExtras
CopyOf(const FrameExtras& extras)
{
    FrameExtras copy = extras;
    copy.packet = extras.packet ? extras.packet->Copy() : nullptr;
    return copy;
}

} // namespace

LinkEnd::LinkEnd(Port& port, const Options& options)
    : m_port(port),
      m_options(options),
      m_channels{{{options.creditBytes, 0, nullptr}, {options.creditBytes, 0, nullptr}}}
{
}

Ptr<Frame>
LinkEnd::NextReplay()
{
    if (m_sent == m_copies.size())
    {
        return nullptr;
    }
    const Copy& copy = m_copies[m_sent];
    auto frame = Frame::Restore(copy.image);
    if (copy.extras)
    {
        frame->Extras() = CopyOf(*copy.extras);
    }
    FabricCounters& counters = m_port.GetOwner().Counters();
    ++counters.injected;
    ++counters.replays;
    return frame;
}

Ptr<Frame>
LinkEnd::SpendCredit(ChannelId id, const Ptr<Frame>& frame)
{
    Channel& channel = m_channels[id];
    if (m_options.creditBytes == 0)
    {
        return frame;
    }
    if (frame)
    {
        NS_ASSERT_MSG(!channel.waiting, "a blocked channel was offered another frame");
        channel.waiting = frame;
        channel.waitingSince = Clock::Now();
    }
    if (!channel.waiting || channel.waiting->bytes > channel.credit)
    {
        return nullptr;
    }
    channel.credit -= channel.waiting->bytes;
    return std::exchange(channel.waiting, nullptr);
}

void
LinkEnd::KeepForReplay(const Frame& frame)
{
    if (m_copies.full())
    {
        m_copies.set_capacity(2 * m_copies.size() + ACK_EVERY);
    }
    m_copies.push_back(
        {frame.Save(),
         frame.GetExtras() ? std::make_shared<FrameExtras>(CopyOf(*frame.GetExtras())) : nullptr});
}

uint32_t
LinkEnd::OnTransmit(Frame& frame)
{
    frame.linkEpoch = m_epoch;
    if (m_options.maxReplays > 0 && !frame.IsLinkLocal())
    {
        if (m_sent++ == m_copies.size())
        {
            KeepForReplay(frame);
        }
        frame.startsReplay = std::exchange(m_replayDue, false);
    }
    const uint32_t bytes =
        frame.protocol == Protocol::LINK ? SYMBOL_BYTES : EthernetBytes(frame.bytes);
    return static_cast<uint32_t>(std::lround(bytes * m_options.expansion));
}

bool
LinkEnd::HasBitErrors(const Frame& frame, Random& random) const
{
    return m_options.logByteSurvival < 0 &&
           random.Uniform() < -std::expm1(EthernetBytes(frame.bytes) * m_options.logByteSurvival);
}

bool
LinkEnd::Accept(Frame& frame, bool corrupt, Picos now)
{
    if (m_failures > 0 && !frame.startsReplay)
    {
        return false; // It was sent before the far end learned of the corrupt frame
    }
    if (corrupt && m_failures < m_options.maxReplays)
    {
        ++m_failures;
        SendSymbol({}, true, now);
        return false;
    }
    m_failures = 0;
    if (m_options.maxReplays > 0 && ++m_accepted == ACK_EVERY)
    {
        SendSymbol({}, false, now);
    }
    if (m_options.creditBytes > 0)
    {
        frame.heldBytes = frame.bytes;
        frame.heldChannel = frame.IsHighPriority() ? CONTROL : DATA;
        uint32_t& held = m_channels[frame.heldChannel].held;
        held += frame.bytes;
        m_peakHeld = std::max(m_peakHeld, held);
        NS_ASSERT_MSG(held <= m_options.creditBytes, "a sender has overrun its credit");
    }
    return true;
}

void
LinkEnd::ReturnCredit(Frame& frame, Picos now)
{
    NS_ASSERT(frame.heldBytes <= m_channels[frame.heldChannel].held);
    Grants grants{};
    grants[frame.heldChannel] = std::exchange(frame.heldBytes, 0);
    m_channels[frame.heldChannel].held -= grants[frame.heldChannel];
    SendSymbol(grants, false, now);
}

void
LinkEnd::SendSymbol(const Grants& grants, bool wantsReplay, Picos now)
{
    if (!m_port.IsUp())
    {
        return;
    }
    const auto frame = Create<Frame>();
    frame->protocol = Protocol::LINK;
    frame->bytes = SYMBOL_BYTES;
    frame->As<Symbol>() = {grants, std::exchange(m_accepted, 0), wantsReplay};
    ++m_port.GetOwner().Counters().injected;
    m_port.SendUrgent(*frame, now);
}

void
LinkEnd::OnSymbol(const Frame& frame, Picos now)
{
    const auto& symbol = frame.As<Symbol>();
    NS_ASSERT_MSG(symbol.accepted <= m_sent, "a frame was acknowledged before it was sent");
    m_copies.erase_begin(symbol.accepted);
    m_sent = symbol.wantsReplay ? 0 : m_sent - symbol.accepted;
    m_replayDue = m_replayDue || symbol.wantsReplay;
    m_channels[DATA].credit += symbol.grants[DATA];
    m_channels[CONTROL].credit += symbol.grants[CONTROL];
    if (HasFrames())
    {
        m_port.Poll(now);
    }
}

void
LinkEnd::Restart(Picos now)
{
    m_copies.clear();
    m_sent = m_accepted = m_failures = 0;
    m_replayDue = false;
    for (Channel& channel : m_channels)
    {
        channel.credit = 0;
        if (const Ptr<Frame> frame = std::exchange(channel.waiting, nullptr))
        {
            m_port.DropForLinkDown(*frame);
        }
    }
    if (m_port.IsUp())
    {
        ++m_epoch;
    }
    if (m_options.creditBytes > 0)
    {
        const uint32_t size = m_options.creditBytes;
        SendSymbol({size - m_channels[DATA].held, size - m_channels[CONTROL].held}, false, now);
    }
}

} // namespace ns3::mrc
